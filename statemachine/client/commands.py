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


def resume(store: Store, name: str, timeout: Duration | None) -> Session:
    """Without `timeout`, a live session keeps its deadline, and an ended one gets its first span anew."""
    session, span = store.brief(name), None if timeout is None else seconds(timeout)
    if session.state != "complete" and (session.done or span):
        if session.done and (session.sent == "no" or session.reason not in RESUMABLE):
            raise UsageError(f"{session.id} cannot be resumed ({session.reason}); {session.next_step}")
        _request(store, session.id, "resume", time.time() + (span or store.job(session.id).timeout))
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


def _request(store: Store, session: str, command: str, deadline: float | None = None) -> None:
    with store.transaction():
        number = store.request(session, command, deadline)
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
