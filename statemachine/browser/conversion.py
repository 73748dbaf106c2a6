"""What the page script extracted, as Markdown with its sources, and with a name for what was not read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from .markdown import Token, to_markdown

# By the kind of a missing token or of a finding of scripts/survey.js, gravest first.
_FLAWS = {
    "frame": ("answer-elsewhere", "an embedded frame or player"),
    "document": ("answer-elsewhere", "a document that could not be opened or read"),
    "lines": ("answer-has-gap", "lines of a code block"),
    "section": ("answer-has-gap", "a section that did not open"),
    "diagram": ("answer-has-gap", "a diagram with no source"),
    "drawing": ("answer-has-gap", "a drawing beside the text"),
    "formula": ("answer-has-gap", "a formula with no source"),
}
_WARNINGS = {
    "text": ("unread-text", "text beside the answer"),
    "folded": ("unread-text", "a folded section"),
    "image": ("unread-image", "an image"),
    "footnote": ("unread-source", "the source of a citation"),
}
_SUFFIXES = {"python": "py", "javascript": "js", "typescript": "ts", "rust": "rs", "mermaid": "mmd"}
Answer = Mapping[str, Any]  # See `readAnswer` in scripts/extract.js.
Source = dict[str, str]  # `title` and `url`


@dataclass(frozen=True, slots=True)
class Capture:
    text: str
    method: str  # "dom", with "+copy" or "+scroll" if a part needed that; "copy" if the page was blank
    flaw: str | None = None  # the reason code, if this is not the whole answer
    detail: str | None = None  # what was not read
    warnings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    report: bool = False  # the text is a research report
    early: bool = False  # a document is there, but its text is not yet
    documents: tuple[tuple[str, str], ...] = ()  # the file name and the content of each side document


def is_blank(answer: Answer) -> bool:
    shows = re.sub(r"<(?!img|hr)[^>]*>|[\s\u200b-\u200d\u2060\ufeff]+", "", answer["html"])
    return not (shows or answer["files"]["count"])


def convert(answer: Answer) -> Capture:
    """A token's `document` is an answer too, with `report`, `preface` and perhaps a `title`."""
    tokens, copied, blank = list(answer["tokens"]), (answer["copied"] or "").strip(), is_blank(answer)
    if copied and not blank:
        from .copied import fill  # Its Markdown parser is slow to import.

        tokens = fill(answer["html"], tokens, copied)
    inner, early = [], False
    for index, token in enumerate(tokens):
        document = _document(token["document"]) if token.get("document") else None
        early |= bool(document and document.early)
        if document and document.text:
            tokens[index] = {**token, "text": document.text, "missing": None}
            inner.append(document)
    unread = [*answer["unread"], *_missing(tokens)]
    flaws = [*_named(unread, _FLAWS), *((each.flaw, each.detail) for each in inner if each.flaw)]
    warnings = [
        *_named(unread, _WARNINGS),
        *((code, each.detail) for each in inner for code in each.warnings),
    ]
    helps = {token["method"] for token in tokens if token.get("method")}
    helps |= {method for each in inner for method in each.method.split("+")} - {"dom"}
    text, sources = copied if blank else to_markdown(answer["html"], tokens), _sources(answer)
    if report := any(each.report for each in inner):  # The turn only announces it.
        text, sources = "\n\n".join(each.text for each in inner), []
    if inner:
        sources = _distinct([*sources, *(source for each in inner for source in each.sources)])
    return Capture(
        text,
        "copy" if blank and copied else "+".join(["dom", *sorted(helps)]),
        flaw=flaws[0][0] if flaws else None,
        detail=next((detail for _, detail in (*flaws, *warnings)), None),
        warnings=tuple(dict.fromkeys(code for code, _ in warnings)),
        sources=tuple(sources),
        report=report,
        early=early,
        documents=tuple(document for each in inner for document in each.documents),
    )


def _document(document: Answer) -> Capture:
    document = _with_copy(document)
    read = convert(document)
    text = _without_preface(read.text, document["preface"]) if document["preface"] else read.text
    only_a_title = document["preface"] and re.fullmatch(r"(.{0,200}[^.。!)\n])?", text)
    if only_a_title or re.fullmatch(r".{0,40}(…|\.\.\.)", text):  # The other is such as "Loading…".
        return replace(read, text="", early=True)
    if document["report"]:
        listed = [
            f"{number}. [{_literal(source['title'])}]({_destination(source['url'])})"
            for number, source in enumerate(read.sources, 1)
        ]
        text += "\n\n## Sources\n\n" + "\n".join(listed) if text and listed else ""
        return replace(read, text=text, report=True)
    heading = re.match(r"#+ (.+)", text)
    name, content, suffix = document.get("title") or (heading[1] if heading else "document"), text, "md"
    if (only := _only_token(document)) and only["kind"] == "fence":
        content, suffix = only["text"], _SUFFIXES.get(only["language"], only["language"] or "txt")
    name += "" if re.fullmatch(r"\S+\.[a-z]{1,5}", name) else f".{suffix}"
    return replace(read, text=text, documents=((name, f"{content}\n"),))


def _only_token(document: Answer) -> Token | None:
    alone = re.fullmatch(r"(<[^>]*>|\s)*\ufdd00\ufdd1(<[^>]*>|\s)*", document["html"])
    return document["tokens"][0] if alone else None


def _with_copy(document: Answer) -> Answer:
    """A document that is all code, or that the panel only draws, is copied as source and not as Markdown."""
    only, copied = _only_token(document), (document["copied"] or "").strip("\n")
    unread = only["kind"] == "fence" and only.get("missing") if only else is_blank(document)
    if not (copied and unread) or document["report"]:
        return document
    shown = " ".join([only["text"], *only.get("labels", ())]) if only else ""
    if not all(word in copied for word in re.findall(r"\w+", shown)):
        return {**document, "copied": None}
    token = {"kind": "fence", "text": copied, "language": only["language"] if only else "", "method": "copy"}
    return {**document, "html": "<p>\ufdd00\ufdd1</p>", "tokens": [token], "copied": None, "unread": []}


def _without_preface(text: str, patterns: Sequence[str]) -> str:
    lines = text.split("\n")
    plain = [line.strip("#*_ ") for line in lines]

    def is_text(index: int) -> bool:
        numbered = re.fullmatch(r"#+ [\d\W]+", lines[index])  # A heading such as "2026" is no counter.
        return bool(
            numbered
            or (plain[index] and not any(re.fullmatch(each, plain[index], re.I) for each in patterns))
        )

    texts = filter(is_text, range(len(lines)))
    first, second = next(texts, len(lines)), next(texts, None)
    return "\n".join(lines[second if second and plain[first] == plain[second] else first :])


def _sources(answer: Answer) -> list[Source]:
    """A list that footnotes count in keeps its repeats."""
    titled = [
        {"title": each["title"] if re.search(r"[^\W\d]", each["title"]) else urlsplit(each["url"]).netloc}
        | {"url": each["url"]}
        for each in answer["sources"]
    ]
    return titled if answer.get("numbered") else _distinct(titled)


def _distinct(sources: Sequence[Source]) -> list[Source]:
    first: dict[str, Source] = {}
    for source in sources:
        first.setdefault(source["url"], source)
    return list(first.values())


def _literal(text: str) -> str:
    return re.sub(r"([\\`*\[\]<]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def _destination(url: str) -> str:
    return f"<{url}>" if re.search(r"[() ]", url) else url


def _missing(tokens: Sequence[Token]) -> list[dict[str, str]]:
    """What is missing inside a section that stays folded is no part of the answer."""
    folded = "".join(token["html"] for token in tokens if token.get("missing") == "folded")
    return [
        {"kind": token["missing"], "text": token.get("label", "")}
        for index, token in enumerate(tokens)
        if token.get("missing") and f"\ufdd0{index}\ufdd1" not in folded
    ]


def _named(
    unread: Sequence[Mapping[str, str]], kinds: Mapping[str, tuple[str, str]]
) -> list[tuple[str, str | None]]:
    """The code and a description, for each of `kinds` that was found."""
    named: list[tuple[str, str | None]] = []
    for kind, (code, what) in kinds.items():
        if texts := [each["text"] for each in unread if each["kind"] == kind]:
            quoted = " ".join(" ".join(dict.fromkeys(texts)).split())[:200]
            named.append((code, f"not read: {what} ({quoted})" if quoted else f"not read: {what}"))
    return named
