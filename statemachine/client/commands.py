"""The writes that commands make: new sessions, requests to the runner, and pruning."""

import secrets
import shutil
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..core.reasons import RESUMABLE
from ..errors import UsageError
from ..session import Session
from ..store import Store
from .options import Duration, seconds
from .runner_watch import RunnerWatch

if TYPE_CHECKING:
    from .plan import Plan

_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # With no "l", no id begins with `last`.


def submit(store: Store, plans: Sequence["Plan"]) -> list[str]:
    """All of them or none."""
    with store.transaction():
        ids = [_joined(store, plan) or _add(store, plan) for plan in plans]
    RunnerWatch(store).check()
    return ids


def stop(store: Store, name: str) -> Session:
    session = store.brief(name)
    if not session.done or session.state == "timeout-failed":
        _request(store, session.id, "stop")
    return store.get(session.id)


def resume(store: Store, name: str, timeout: Duration | None, url: str | None = None) -> Session:
    """Without `timeout`, a live session keeps its deadline, and an ended one gets its first span anew.

    `url` is the address of the conversation that holds the prompt, for a session that has lost it.
    """
    session, span = store.brief(name), None if timeout is None else seconds(timeout)
    if url is not None:
        url = _conversation_address(store, session, url)
    if session.state == "complete" or not (session.done or span or url):
        return store.get(session.id)
    findable = session.state != "cancelled" if url else session.reason in RESUMABLE
    if session.done and (session.sent == "no" or not findable):
        raise UsageError(f"{session.id} cannot be resumed ({session.reason}); {session.next_step}")
    if session.sent == "no" and url:
        raise UsageError(f"{session.id} has not sent its prompt yet, so no conversation holds it; drop --url")
    deadline = session.deadline
    if span or session.done:
        deadline = time.time() + (span or store.job(session.id).timeout)
    _request(store, session.id, "resume", deadline, url)
    return store.get(session.id)


def focus(store: Store, name: str) -> None:
    _request(store, store.resolve(name), "focus")


def prune(store: Store, older_than: str) -> list[str]:
    age, typed = seconds(older_than, allow_zero=True), older_than.strip()
    if age and typed[-1].isdigit():  # Seconds elsewhere, but whoever types 30 here may well mean days.
        raise UsageError(f"--older-than {typed} needs a unit; write {typed}d for days, or h, m or s")
    with store.transaction():
        gone = store.delete_ended_before(time.time() - age)
    for session in gone:
        shutil.rmtree(store.home.folder(session), ignore_errors=True)
    store.empty_journal()
    if store.stray_tabs():
        RunnerWatch(store).start()
    return gone


def _conversation_address(store: Store, session: Session, url: str) -> str:
    from ..schema.base import web_address  # Slow to import.
    from ..schema.catalog import load_vendor

    try:
        url = web_address(url)
    except ValueError as error:
        raise UsageError(str(error)) from error
    vendor = load_vendor(store.home, session.vendor)
    if not vendor.accepts(url):
        raise UsageError(f"{url} is not on {session.vendor}'s site ({', '.join(vendor.hosts)}); check --url")
    if not vendor.conversation_id(url):
        raise UsageError(
            f"{url} is not the lasting address of a conversation on {session.vendor};"
            " open the chat from the site's list, and copy its address"
        )
    return url


def _request(
    store: Store, session: str, command: str, deadline: float | None = None, url: str | None = None
) -> None:
    with store.transaction():
        number = store.request(session, command, deadline, url)
    runner = RunnerWatch(store)
    while any(request["number"] == number for request in store.requests()):
        runner.check()
        time.sleep(0.02)


def _joined(store: Store, plan: "Plan") -> str | None:
    if not (earlier := plan.key and store.by_key(plan.key)):
        return None
    if earlier.done and earlier.sent == "no":  # Trying again is safe, so the key is free.
        store.release_key(earlier.id)
        return None
    same_thread = plan.parent in (earlier.parent, earlier.id)  # `last` moves on between repeats.
    if not same_thread or store.job(earlier.id).fingerprint != plan.job.fingerprint:
        raise UsageError(
            f"the key {plan.key!r} belongs to {earlier.id}, which asked something else; use a new key"
        )
    return earlier.id


def _add(store: Store, plan: "Plan") -> str:
    name, now = "".join(secrets.choice(_ID_LETTERS) for _ in range(8)), time.time()
    folder = store.home.uploads(name)
    try:
        for file, content in plan.message.uploads.items():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
    except OSError as error:
        shutil.rmtree(folder.parent, ignore_errors=True)
        raise store.home.unwritable(error.strerror) from error
    session = Session(
        id=name,
        vendor=plan.vendor,
        state="queued",
        prompt=plan.message.text,
        created_at=now,
        deadline=now + plan.job.timeout,
        holding="waiting for the runner",
        notices=tuple(plan.notices),
        model=plan.model,
        effort=plan.effort,
        key=plan.key,
        parent=plan.parent,
    )
    store.add(session, plan.job, plan.conversation)
    return name
