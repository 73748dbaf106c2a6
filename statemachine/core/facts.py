"""All that a guard may look at, and the spans of time that several guards share."""

from dataclasses import dataclass

from .memory import Memory
from .observation import Observation, Report, Request
from .rules import Rules

_LONGEST_BACK_OFF = 12  # times `patience.recheck`
_REDRAWN = 0.75  # A load may draw the same answer in this share of its characters.


@dataclass(frozen=True, slots=True)
class Facts:
    """The memory already includes the observation."""

    seen: Observation
    memory: Memory
    rules: Rules

    def since(self, moment: float | None) -> float:
        return 0 if moment is None else self.seen.at - moment

    def back_off(self, attempts: int) -> float:
        """The pause after that many attempts: none, then `patience.recheck`, doubling."""
        return attempts and self.rules.patience.recheck * min(1 << (attempts - 1), _LONGEST_BACK_OFF)

    @property
    def stable_for(self) -> float:
        return self.since(self.memory.content.calm_since)

    @property
    def still_for(self) -> float:
        """Since the content last changed, whatever signs showed."""
        return self.since(self.memory.content.changed_at)

    @property
    def tried_for(self) -> float:
        return self.since(self.memory.recovery.tried_at or self.memory.recovery.entered_at)

    @property
    def window(self) -> float:
        """How long the content must stand still. What says that a turn is over says nothing of a report."""
        report, windows = self.seen.report, self.rules.windows
        least = 0 if report is None else windows.marker if report == Report.READY else windows.no_marker
        return max(least, self._window_of_turn)

    @property
    def _window_of_turn(self) -> float:
        """By the evidence that it has ended."""
        seen, memory, windows, silence = (
            self.seen,
            self.memory,
            self.rules.windows,
            self.rules.patience.silence,
        )
        # Signs that never showed may have been renamed, and then their absence proves nothing.
        content = memory.content
        late_drawing = (
            bool(seen.own_window) and content.sign_seen
        )  # A quick answer's text can trail its Stop.
        unsigned = seen.signed and content.bare_growth > late_drawing and not content.signed
        signs_work = content.sign_seen and not unsigned
        if seen.blank:  # An image can come long after its turn looks finished.
            return float("inf") if seen.request == Request.OPEN else windows.no_marker
        if seen.request == Request.OPEN:
            if signs_work and seen.finished:
                return windows.marker
            return silence if seen.finished or seen.own_window else float("inf")
        # A marker that showed while the text grew proves no more than they do. Once may be late drawing.
        if unsigned and not self.stream_ended and (content.marked_growth > 1 or not seen.finished):
            return max(silence, seen.own_window or 0)
        if not seen.finished:
            usual = seen.own_window or windows.no_marker
            unproven = not (signs_work or seen.own_window or self.stream_ended)
            return max(usual, silence) if memory.stream.gap or unproven else usual
        return windows.confirmed if seen.confirmed or self.stream_ended else windows.marker

    @property
    def stream_ended(self) -> bool:
        """With the answer. A request that the answer long outlived only started it, and proves nothing."""
        ended = self.memory.stream.ended_at
        return ended is not None and self.memory.content.changed_at - ended <= self.rules.windows.marker

    @property
    def shrunk(self) -> bool:
        """A fresh load shows clearly less than the stream had brought before it closed with no good end."""
        seen, had = self.seen, self.memory.stream.closed_with
        only_text = seen.anchored and not (seen.media or seen.report)
        return only_text and seen.chars < _REDRAWN * had and seen.request != Request.ENDED

    @property
    def lateness(self) -> float:
        """How long a hook may be missing before its part is looked for."""
        return self.rules.patience.layout / 5

    @property
    def contradicted(self) -> bool:
        """The finished marker has stood beside an in-flight sign for long."""
        return (
            self.seen.finished
            and bool(self.seen.signs)
            and self.still_for >= self.rules.patience.contradiction
        )

    @property
    def reloadable(self) -> bool:
        """A fresh load would show the conversation, and would not cut its answer."""
        return self.rules.continues and self.seen.reopenable

    @property
    def checkable(self) -> bool:
        """The same, or it may yet: a new chat can get its address late, or be found in the site's list."""
        sought = (
            self.seen.searches is not None and self.memory.stream.reloads < self.rules.patience.reopen_tries
        )
        return self.reloadable or sought
