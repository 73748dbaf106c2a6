"""A prompt and its files, as the text and the attachments that will be sent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ..errors import UsageError
from ..text import one_line

if TYPE_CHECKING:
    from ..schema.settings import Limits

_BUNDLE = "files.txt"
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]|\\A%PDF-")


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    uploads: dict[str, bytes]
    bundle: str | None  # the name of the upload that holds the text files, if they are not inline
    sources: dict[str, tuple[int, str]]  # each file's size, and "inline", "bundle" or "upload"

    @property
    def whole(self) -> str:
        """All the text that is sent: the prompt, and then the bundle."""
        return f"{self.text}\n\n{self.uploads[self.bundle].decode()}" if self.bundle else self.text


def compose(prompt: str, contents: Mapping[str, bytes], limits: "Limits") -> Message:
    if len(prompt) > limits.prompt_chars:
        raise UsageError(
            f"the prompt is over {limits.prompt_chars:,} characters; attach the text with --file"
        )
    if re.search("[\x00\ud800-\udfff]", prompt):
        raise UsageError("the prompt is not UTF-8 text; save it as UTF-8, or attach it with --file")
    text = re.sub(r"\A\s*\n", "", _newlines(prompt.removeprefix("\ufeff")).rstrip())
    if not text:
        raise UsageError('the prompt is empty; write it in quotes, as in: lastword ask "Why?", or pipe it in')
    texts = {path: body for path, content in contents.items() if (body := _as_text(content)) is not None}
    bundle = "\n\n".join(_section(path, body) for path, body in texts.items())
    uploads: dict[str, bytes] = {}
    inline = len(bundle) <= limits.inline_chars
    if not inline:
        uploads[_BUNDLE] = f"{bundle}\n".encode()
        text += f"\n\nThe attached {_BUNDLE} holds the files for this message, each under its path."
    elif bundle:
        text += f"\n\n{bundle}"
    for path in (path for path in contents if path not in texts):
        uploads[_unused(PurePosixPath(path).name, uploads)] = contents[path]
    if len(uploads) > limits.uploads:
        raise UsageError(
            f"{len(uploads)} attachments, such as {list(uploads)[-1]}, pass the limit of {limits.uploads};"
            " exclude some with -f '!PATTERN', or raise limits.uploads"
        )
    way = "inline" if inline else "bundle"
    sources = {path: (len(content), way if path in texts else "upload") for path, content in contents.items()}
    return Message(text, uploads, None if inline else _BUNDLE, sources)


def _as_text(content: bytes) -> str | None:
    text = content.decode("utf-8-sig", "surrogateescape")
    return None if _NOT_TEXT.search(text) else _newlines(text)


def _newlines(text: str) -> str:
    """An editor in a page knows only one kind."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _section(path: str, body: str) -> str:
    language = re.sub(r"\W", "", PurePosixPath(path).suffix)
    return f"File: {one_line(path)}\n{fenced(body, language)}"


def fenced(body: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    ending = "" if body.endswith("\n") or not body else "\n"
    return f"{fence}{language}\n{body}{ending}{fence}"


def split_files(text: str) -> tuple[str, list[tuple[str, str]]]:
    """Undoes `compose`: the prompt, and each inlined file's path and fenced block.

    It reads from the end, because a block's fence is longer than any run of backticks inside it.
    """
    end, files = len(text), []
    while re.fullmatch("`{3,}", fence := text[(closing := text.rfind("\n", 0, end)) + 1 : end]):
        opening = text.rfind(f"\n{fence}", 0, closing)
        start = text.rfind("\n", 0, max(opening, 0)) - 1
        if start < 1 or not text.startswith("\n\nFile: ", start):
            break
        files.append((text[start + len("\n\nFile: ") : opening], text[opening + 1 : end]))
        end = start
    return text[:end], files[::-1]


def _unused(name: str, taken: Mapping[str, bytes]) -> str:
    folded = {each.casefold() for each in taken}
    numbered = (name if number == 1 else f"{number}-{name}" for number in range(1, len(taken) + 2))
    return next(each for each in numbered if each.casefold() not in folded)
