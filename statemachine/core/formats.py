"""The stored form of what a session remembers and of what it was fed, and the upgrades from format 1.

Format 2 is the dataclasses of memory.py, anchor.py and observation.py as JSON, without their defaults.
A field may be added, with a default; a field that is not known is ignored. Any other change needs a new
number and an upgrade here. tests/core/test_formats.py pins the format.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from .anchor import Anchor, opening
from .drift import Mend
from .memory import Memory
from .observation import Observation, Request, Wait

VERSION = 2
T = TypeVar("T")
Json = dict[str, Any]
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)

# Each part of the memory, with the names that its fields had in format 1's flat record.
_FLAT = {
    "deadline": "at=deadline overdue_since missed=missed_deadline",
    "sending": "conversation clicked committed",
    "page": "read_at kind=page since=page_since document navigated reloaded slept=stale unmounted_since",
    "content": "digest finished changed changed_at calm_since whole_digest sign_seen=committed",
    "stream": "state=request ended_at=request_ended_at gap=request_lost",
    "recovery": "entered_at tried_at=opened_at attempts=tries tries doubted",
}


@dataclass(frozen=True, slots=True)
class Progress:
    """All that a new runner needs to go on with a session."""

    memory: Memory
    anchor: Anchor = field(default_factory=Anchor)
    detail: str | None = None  # the site's own words for the trouble in `memory`
    mend: Mend | None = None


def dump(value: object) -> Json:
    return dict(_adapter(type(value)).dump_python(value, mode="json", exclude_defaults=True))


def load(kind: type[T], data: Json) -> T:
    """Raises ValueError for damaged data."""
    loaded: T = _adapter(kind).validate_python(data)
    return loaded


def dump_progress(progress: Progress) -> Json:
    return {"version": VERSION, **dump(progress)}


def load_progress(data: Json) -> Progress:
    if data.get("version", 1) not in (1, VERSION):
        raise ValueError(f"its progress is in format {data['version']}; upgrade lastword")
    if "version" not in data:
        anchor = data.get("anchor", {})
        previous = anchor.get("previous") and opening(anchor["previous"])
        data = {
            "memory": _nested(data["memory"]),
            "anchor": anchor | {"start": data.get("start"), "previous": previous},
        }
    return load(Progress, data)


def load_memory(data: Json) -> Memory:
    return load(Memory, data if isinstance(data["deadline"], dict) else _nested(data))


def load_observation(data: Json) -> Observation:
    if data.get("waiting_for", Wait.PACE) not in set(Wait):  # Format 1 had a sentence here.
        data = data | {"waiting_for": Wait.IN_LINE}
    return load(Observation, data)


def _nested(flat: Json) -> Json:
    pairs = {part: [name.rpartition("=") for name in names.split()] for part, names in _FLAT.items()}
    memory = {
        part: {new or old: flat[old] for new, _, old in names if old in flat} for part, names in pairs.items()
    }
    if flat.get("request") == Request.OPEN:
        memory["stream"]["gap"] = True  # Its runner has gone.
    if flat.get("broke_at") is not None:
        memory["trouble"] = {"reason": flat["trouble"], "digest": flat["broke_at"]}
    return {"trouble": {"limited": flat.get("trouble") == "rate-limited"}} | memory
