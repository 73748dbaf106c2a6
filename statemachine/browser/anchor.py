"""Which turn on the page is ours. No I/O."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

Turn = Mapping[str, Any]  # {"id": str | None, "text": str}
_COMPARED = 400


@dataclass(slots=True)
class Anchor:
    """Stored with the session, so that another runner finds the same turn."""

    # The page just before the click.
    before: list[str] = field(default_factory=list)  # ids of the user turns
    count: int = 0
    previous: str | None = None  # the last prompt, folded
    document: str | None = None
    linked: list[str] = field(default_factory=list)  # older conversations, such as those in a sidebar
    echo: str | None = None  # what we wrote, if that is not the prompt itself

    seen: bool = False
    id: str | None = None
    reply: str | None = None
    address: str | None = None  # where to reopen
    certain: bool = False  # our turn has been seen at that address

    def baseline(self, users: Sequence[Turn], count: int, document: str) -> None:
        self.before = [turn["id"] for turn in users if turn["id"]]
        self.count, self.document = count, document
        self.previous = fold(users[-1]["text"])[:_COMPARED] if users else None

    def pick(
        self, prompt: str, users: Sequence[Turn], count: int, taken: Collection[str], *, undisturbed: bool
    ) -> int | None:
        """Our turn among the last `users` of `count`, as an index from the end.

        `taken` holds the turn ids of other sessions. `undisturbed` means the page is still the one
        that we clicked in, where a new turn needs only to resemble the prompt.
        """
        ids = [turn["id"] for turn in users]
        start = max((index + 1 for index, each in enumerate(ids) if each in self.before), default=0)
        if not self.before:
            start = max(0, self.count - (count - len(users)))
        written = fold(self.echo or prompt)
        fitting = [
            index
            for index in range(start, len(users))
            if ids[index] not in taken
            and (_resembles if undisturbed else _renders)(fold(users[index]["text"]), written)
            and ((undisturbed and not self.seen) or self._in_place(users, index, count, undisturbed))
        ]
        if not fitting:
            return None
        return fitting[-1 if undisturbed and not self.seen else 0] - len(users)

    def _in_place(self, users: Sequence[Turn], index: int, count: int, undisturbed: bool) -> bool:
        """Directly after the turn that was last before the click."""
        if not self.before:
            follows = index == 0 or fold(users[index - 1]["text"])[:_COMPARED] == self.previous
            return follows and count - len(users) + index == self.count
        return users[index - 1]["id"] == self.before[-1] if index else undisturbed and self.id is None


def fold(text: str) -> str:
    """Letters and digits only: sites render a prompt as Markdown."""
    return "".join(filter(str.isalnum, text[:5000])).casefold()


def _renders(shown: str, written: str) -> bool:
    """Rendering and collapsing drop characters, but never add or reorder them."""
    shown = shown[:_COMPARED]
    source = iter(written[: 3 * len(shown) + 50])
    return all(char in source for char in shown) and 3 * len(shown) >= min(len(written), _COMPARED)


def _resembles(shown: str, written: str) -> bool:
    shown, written = shown[:_COMPARED], written[:_COMPARED]
    blocks = SequenceMatcher(None, shown, written, autojunk=False).get_matching_blocks()
    common = sum(block.size for block in blocks if block.size >= min(4, len(shown), len(written)))
    return 2 * common >= min(len(shown), len(written)) or _renders(shown, written)
