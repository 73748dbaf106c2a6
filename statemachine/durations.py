"""Durations as people type them: 90, 90s, 20m, 1h30m, 30d."""

import re

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PART = r"(\d+(?:\.\d+)?|\.\d+) ?(ms|[dhms]) ?"
_LONGEST = 3650 * 86400


def parse_duration(value: str | float, *, allow_zero: bool = False) -> float:
    """Seconds. Raises ValueError with a message for the user."""
    text = str(value).strip().lower()
    if text[-1:].isdigit() and not re.search("[a-z]", text):
        text += "s"
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ValueError(f"{value!r} is not a duration; write 90, 90s, 20m or 1h30m")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
    if seconds > _LONGEST or (seconds == 0 and not allow_zero):
        raise ValueError(f"{value!r} is out of range; a duration is above 0 and at most ten years")
    return seconds


def format_duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m" if minutes else f"{hours}h"
    if minutes:
        return f"{minutes}m{rest:02}s" if rest else f"{minutes}m"
    return f"{rest}s"
