"""What a search found, as two lines for each session. It does without rich, which is slow to import."""

import os
import re
import shutil
import time
from collections.abc import Sequence

from ..session import Match
from ..store.search import terms_of
from ..text import one_line


def listing(matches: Sequence[Match], words: str, *, on_terminal: bool) -> str:
    width = max(40, shutil.get_terminal_size().columns) if on_terminal else 170
    styled = on_terminal and os.environ.get("TERM") != "dumb" and not os.environ.get("NO_COLOR")
    sought = "|".join(map(re.escape, sorted(terms_of(words), key=len, reverse=True)))

    def marked(text: str, room: int) -> str:
        line = one_line(text, max(room, 10))
        return (
            re.sub(sought, "\x1b[1m\\g<0>\x1b[0m", line, flags=re.IGNORECASE) if styled and sought else line
        )

    lines = []
    for each in matches:
        date = time.strftime("%Y-%m-%d", time.localtime(each.created_at))
        head = f"{each.id}  {date}  {each.vendor}  " + f"{each.state}  " * (each.state != "complete")
        lines += [head + marked(each.prompt, width - len(head)), f"    {marked(each.snippet, width - 4)}"]
    return "\n".join(lines)
