"""One look at the page, reduced to plain values. It holds no prompt or answer text."""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

Page = Literal[
    "known",  # one of the vendor's layouts
    "unknown",  # loaded, and no layout matches
    "loading",
    "unreadable",  # the read failed or timed out
    "lost",  # no tab: never opened, closed or crashed
    "no-browser",
]


@dataclass(frozen=True, slots=True)
class Observation:
    at: float
    page: Page = "known"
    document: str | None = None  # changes with every load of the page
    conversation: str | None = None  # the durable id in the address
    reopenable: bool = False  # an address is known at which our turn may be found again
    wall: str | None = None  # a reason code: signed-out, challenge or consent
    attended: bool = True  # a person could see this browser
    throttled: bool = False  # a rate-limit notice shows

    # Before the click.
    waiting_for: str | None = None  # why it is not this session's turn to send
    composer: bool = False  # ready to be written in
    draft: bool = False  # holds exactly our prompt and files, and Send can be pressed

    # Our exchange. None of it means anything unless `anchored`.
    anchored: bool = False
    signs: tuple[str, ...] = ()  # in-flight signs, by name
    finished: bool = False  # the finished marker
    confirmed: bool = False  # a turn-state attribute says the same
    own_window: float | None = None  # set by a layout that has no marker
    request: Literal["open", "ended"] | None = None  # the site's answer request, if seen
    chars: int = 0
    media: int = 0
    digest: str = ""
    placeholder: Literal["yields", "outlasts"] | None = None  # how it relates to the marker
    captured: bool = False  # this very read also extracted the whole answer
    recovering: float = 0  # the seconds that it spent on unmounted code

    # Reason codes.
    error: str | None = None  # ends the session at once
    flaw: str | None = None  # ends it if still there once the page has settled

    def to_json(self) -> dict[str, Any]:
        """Only the fields that differ from their defaults."""
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{**data, "signs": tuple(data.get("signs", ()))})
