"""Where a layout keeps what is not in the chat's own text: reports, side documents, and a report's plan."""

from typing import Literal

from .base import Model, Pattern, Selector, Several


class Footnote(Model):
    selector: Selector
    attribute: str
    """On or in it: the place of its source in the list, from 1."""


class Sources(Model):
    link: Selector
    """Each source of the document."""
    title: Selector | None = None
    """In `link`."""
    footnote: Footnote | None = None
    """A citation that gives only a number."""


class Document(Model):
    """A card that several kinds share is read as the first of them whose panel shows."""

    card: Selector
    """Stands for the document in our exchange."""
    label: Several[str] = ()
    """Words of which the card must show one, where it has no mark of its own."""
    body: Several[Selector]
    """Its text, in the card, the panel or the frame: the first of these that matches."""
    frame: Selector | None = None
    """In the card or the panel. The text is in this frame, or in one that it holds."""
    busy: Selector | None = None
    """In the card or the panel, while the document is being written."""
    done: Pattern | None = None
    """A whole label near the top of the frame. Until it shows, the document is being written."""
    preface: Several[Pattern] = ()
    """Whole lines before the text, such as counters. They are dropped, and so is a repeated title."""
    report: Literal["always", "if-asked"] | None = None
    """A research report is the whole answer. `if-asked`: other documents look the same."""
    sources: Sources | None = None
    """Without it, a report's sources are its citations."""

    panel: Selector | None = None
    """Outside the turns: shows one document at a time, once its card is clicked."""
    open: Selector | None = None
    """What to click in the card, if not the card itself."""
    opened: Selector | None = None
    """In the card whose document the panel shows."""
    heading: Selector | None = None
    """Outside the turns: the title of that document, which its card must show too."""
    close: Selector | None = None
    """Outside the turns: closes the panel."""
    copy_button: Selector | None = None
    """Outside the turns: copies that document's source. Pressed only if the page leaves a doubt."""


class Plan(Model):
    """A research plan that waits for a click. The site then adds a turn of its own, with the report."""

    shown: Selector
    start: Selector
    """In it. It is pressed at most once."""
