"""Sessions, their texts and their log, and the small tables that commands and the runner share."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from ..errors import UsageError
from ..session import Event, Session
from .database import Database
from .job import Job

_COLUMNS = ("id", "key", "vendor", "state")
_TEXTS = ("prompt", "partial", "answer")
_FIELDS = [each.name for each in fields(Session) if each.name not in _COLUMNS + _TEXTS]
_EVENT = "seq, session, at, kind, state, source, guards, text, chars"
PREVIEW_CHARS = 200


class Store(Database):
    # Reading

    def resolve(self, name: str) -> str:
        """The id that `name` stands for: itself, a unique prefix, or `last`."""
        if name == "last":
            rows = self.run("SELECT id FROM sessions ORDER BY number DESC LIMIT 1")
        elif name.isascii() and name.isalnum():
            rows = self.run(
                "SELECT id FROM sessions WHERE id >= ?1 AND id < ?1 || '~' LIMIT 4", [name.lower()]
            )
        else:
            rows = []
        if not rows:
            raise UsageError(f"no session {name!r}; `lastword status` lists them")
        if len(rows) > 1:
            raise UsageError(f"{name!r} could be {' or '.join(row[0] for row in rows)}; type more of the id")
        return str(rows[0][0])

    def has(self, session: str) -> bool:
        return bool(self.run("SELECT 1 FROM sessions WHERE id = ?", [session]))

    def get(self, name: str) -> Session:
        return self._select("WHERE id = ?", [self.resolve(name)])[0]

    def brief(self, name: str) -> Session:
        """Like `get`, with the prompt's start only and no answer: cheap for any size of text."""
        return self._select("WHERE id = ?", [self.resolve(name)], whole=False)[0]

    def recent(self, limit: int, *, whole: bool = False) -> list[Session]:
        """Every unfinished session and the newest `limit` of all, newest first."""
        chosen = (
            "SELECT number FROM sessions WHERE NOT tidy"
            " UNION SELECT * FROM (SELECT number FROM sessions ORDER BY number DESC LIMIT ?)"
        )
        return self._select(f"WHERE number IN ({chosen}) ORDER BY number DESC", [limit], whole=whole)

    def by_key(self, key: str) -> Session | None:
        return next(iter(self._select("WHERE key = ?", [key])), None)

    def in_conversation(self, vendor: str, conversation: str) -> list[str]:
        where = "vendor = ? AND conversation = ?"
        rows = self.run(f"SELECT id FROM sessions WHERE {where} ORDER BY number", [vendor, conversation])
        return [row[0] for row in rows]

    def thread(self, name: str) -> list[Session]:
        """The stored sessions of this one's conversation, oldest first."""
        session = self.get(name)
        ((conversation,),) = self.run("SELECT conversation FROM sessions WHERE id = ?", [session.id])
        return [self.get(each) for each in self.in_conversation(session.vendor, conversation)] or [session]

    def job(self, session: str) -> Job:
        return Job.from_json(json.loads(self.run("SELECT job FROM sessions WHERE id = ?", [session])[0][0]))

    def progress(self, session: str) -> dict[str, Any]:
        return dict(json.loads(self.run("SELECT progress FROM sessions WHERE id = ?", [session])[0][0]))

    def events(self, session: str, after: int = 0) -> list[Event]:
        rows = self.run(
            f"SELECT {_EVENT} FROM events WHERE session = ? AND seq > ? ORDER BY seq", [session, after]
        )
        return [Event(**row) for row in rows]

    def last_event(self) -> int:
        return int(self.run("SELECT ifnull(max(seq), 0) FROM events")[0][0])

    def inputs(self, session: str) -> list[dict[str, Any]]:
        """All that the session's machine was fed, each with the state that followed."""
        rows = self.run(
            "SELECT input, state FROM events WHERE session = ? AND input IS NOT NULL ORDER BY seq", [session]
        )
        return [{**json.loads(row["input"]), "state": row["state"]} for row in rows]

    def untidy(self) -> list[str]:
        return [row[0] for row in self.run("SELECT id FROM sessions WHERE NOT tidy ORDER BY number")]

    def has_work(self) -> bool:
        return bool(self.untidy() or self.requests())

    def _select(self, clause: str, values: Sequence[Any], *, whole: bool = True) -> list[Session]:
        text = "(SELECT {} FROM texts WHERE session = id AND kind = '{}') AS {}"
        texts = [text.format("body", kind, kind) for kind in _TEXTS]
        if not whole:
            texts = [text.format(f"substr(body, 1, {PREVIEW_CHARS})", "prompt", "prompt")]
        rows = self.run(f"SELECT {', '.join([*_COLUMNS, *texts])}, fields FROM sessions {clause}", values)
        return [_session(row) for row in rows]

    # Writing. Call these inside a transaction.

    def add(self, session: Session, job: Job, conversation: str | None) -> None:
        self.run(
            "INSERT INTO sessions (id, key, vendor, state, conversation, fields, job) VALUES (?,?,?,?,?,?,?)",
            [
                *(getattr(session, column) for column in _COLUMNS),
                conversation,
                _fields(session),
                json.dumps(asdict(job)),
            ],
        )
        self.set_text(session.id, "prompt", session.prompt)

    def update(self, session: Session, conversation: str | None) -> None:
        self.run(
            "UPDATE sessions SET state = ?, conversation = ?, fields = ?, tidy = 0 WHERE id = ?",
            [session.state, conversation, _fields(session), session.id],
        )

    def release_key(self, session: str) -> None:
        self.run("UPDATE sessions SET key = NULL WHERE id = ?", [session])

    def set_progress(self, session: str, progress: dict[str, Any]) -> None:
        self.run("UPDATE sessions SET progress = ? WHERE id = ?", [json.dumps(progress), session])

    def set_text(self, session: str, kind: str, body: str) -> None:
        if kind == "answer":
            self.run("DELETE FROM texts WHERE session = ? AND kind = 'partial'", [session])
        self.run("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", [session, kind, body])

    def set_tidy(self, session: str) -> None:
        self.run("UPDATE sessions SET tidy = 1 WHERE id = ?", [session])

    def log(self, event: Event, fed: dict[str, Any] | None = None) -> None:
        """Append `event`; the store gives it its `seq`."""
        values = [*list(event.to_json().values())[1:], fed and json.dumps(fed)]
        self.run(f"INSERT INTO events ({_EVENT}, input) VALUES (NULL,?,?,?,?,?,?,?,?,?)", values)

    def delete_ended_before(self, moment: float) -> list[str]:
        """Spares sessions that an unfinished follow-up or a request still needs."""
        rows = self.run(
            "DELETE FROM sessions WHERE tidy AND json_extract(fields, '$.ended_at') <= ?"
            " AND id NOT IN (SELECT session FROM requests)"
            " AND id NOT IN"
            " (SELECT ifnull(json_extract(fields, '$.parent'), '') FROM sessions WHERE NOT tidy)"
            " RETURNING id",
            [moment],
        )
        return [row[0] for row in rows]

    # Requests from commands to the runner

    def request(
        self, session: str, command: str, deadline: float | None = None, url: str | None = None
    ) -> int:
        sql = "INSERT INTO requests (session, command, deadline, url) VALUES (?, ?, ?, ?) RETURNING number"
        return int(self.run(sql, [session, command, deadline, url])[0][0])

    def requests(self) -> list[sqlite3.Row]:
        return self.run("SELECT * FROM requests ORDER BY number")

    def finish_request(self, number: int) -> None:
        self.run("DELETE FROM requests WHERE number = ?", [number])

    # Owned tabs

    def own_tab(self, target: str, session: str, endpoint: str | None, kept_at: float | None = None) -> None:
        self.run("INSERT OR REPLACE INTO tabs VALUES (?, ?, ?, ?)", [target, session, endpoint, kept_at])

    def disown_tab(self, target: str) -> None:
        self.run("DELETE FROM tabs WHERE target = ?", [target])

    def tabs(self, session: str) -> list[str]:
        return [
            row[0] for row in self.run("SELECT target FROM tabs WHERE session = ? ORDER BY rowid", [session])
        ]

    def stray_tabs(self, keep: int = -1) -> list[sqlite3.Row]:
        """Tabs of ended or deleted sessions, but for the newest `keep` kept ones (-1: all of those)."""
        return self.run(
            "SELECT target, endpoint FROM tabs WHERE session NOT IN (SELECT id FROM sessions WHERE NOT tidy)"
            " AND target NOT IN (SELECT target FROM tabs JOIN sessions ON id = session"
            " WHERE kept_at IS NOT NULL ORDER BY kept_at DESC LIMIT ?)",
            [keep],
        )

    # Values shared between processes, such as a vendor's cool-down

    def shared(self, name: str) -> Any:
        rows = self.run("SELECT value FROM shared WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else None

    def share(self, name: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO shared VALUES (?, ?)", [name, json.dumps(value)])


def _fields(session: Session) -> str:
    return json.dumps({name: getattr(session, name) for name in _FIELDS})


def _session(row: sqlite3.Row) -> Session:
    data = dict(row)
    for name, value in json.loads(data.pop("fields")).items():
        if name in _FIELDS:  # A waiter may outlive an upgrade, and meet a newer runner's fields.
            data[name] = tuple(value) if isinstance(value, list) else value
    return Session(**data)
