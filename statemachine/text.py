"""Text from a user or a page, made safe to show on a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Control characters become their escapes, such as \\x1b. Newlines and tabs stay."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int | None = None) -> str:
    line = printable(" ".join(text[: limit and 4 * limit].split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"
