"""One design of a site's page, as selectors. The docstrings are the JSON Schema's descriptions."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PositiveInt, model_validator

from .base import Duration, Model, Pattern, Selector, Several

Trouble = Literal[
    "site-error",
    "rate-limited",
    "interrupted",
    "needs-continue",
    "two-candidates",
    "answer-elsewhere",
]


class Match(Model):
    """A visible element, an address, or both. A plain string is a selector."""

    selector: Selector | None = None
    text: Pattern | None = None
    """Searched in the element's text. Translated on most sites, so prefer structure."""
    url: Pattern | None = None
    """Searched in the page's address."""
    bare: bool = False
    """Counts only on a page that matches no layout, and then also if it is not visible."""

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not (self.selector or (self.url and not self.text)):
            raise ValueError("needs a selector, or a url alone")
        return self


def _from_selector(value: Any) -> Any:
    return {"selector": value} if isinstance(value, str) else value


Matches = Several[Annotated[Match, BeforeValidator(_from_selector, json_schema_input_type=str | Match)]]


class Evidence(Model):
    date: str
    """When the page was last seen like this."""
    kind: Literal["run", "capture", "report"]
    """`run`: driven for real. `capture`: checked against a saved page. `report`: from others' notes."""


class Composer(Model):
    editor: Selector
    send: Selector
    stop: Selector | None = None
    """Also an in-flight sign."""
    insert: Several[Literal["paste", "html", "type"]] = ("paste", "html", "type")
    """Ways to write, tried in order until the prompt reads back exactly: a paste event with plain
    text, one with HTML too, or text input."""
    piece_chars: PositiveInt = 4000
    """The size of each piece, below the length at which the site makes an attachment of it."""
    window_message: dict[str, str] | None = None
    """Posted to the page in place of writing and pressing Send, for an app that takes prompts this way
    and whose editor would alter them. The value `{prompt}` stands for the prompt."""
    click_first: Matches = ()
    """Clicked whenever visible before writing, such as a welcome dialog's close button."""


class Uploads(Model):
    open: Matches = ()
    """Clicked in order to bring the file input into the page."""
    input: Selector | None = None
    """The file input. Without one, the last `open` click must open a file chooser."""
    chip: Selector
    """One element for each attached file."""
    busy: Selector | None = None
    """Shows while any file is still uploading."""
    remove: Selector | None = None
    """A chip's remove button."""


class Attribute(Model):
    selector: Selector | None = None
    """Inside the row; the row itself if left out."""
    attribute: str


class TurnId(Attribute):
    provisional: Pattern | None = None
    """An id that the site has not confirmed yet."""


class Turns(Model):
    row: Selector
    """A message, or a whole exchange. Only the outermost match counts."""
    user: Selector
    """The user's side: a row, or an element in one."""
    prompt: Selector | None = None
    """The prompt's text inside `user`."""
    id: TurnId | None = None
    order: Literal["document", "vertical"] = "document"


class Answer(Model):
    block: Selector
    """The answer's text. The outermost matches in our exchange are joined in order."""
    after: Selector | None = None
    """Blocks in or before this element are commentary."""
    drop: Several[Selector] = ()
    """Never answer text: reasoning, labels, controls. Buttons, icons and hidden text always go."""
    images: Selector | None = None
    """Generated images, saved beside the session."""
    files: Selector | None = None
    """Links or buttons that download a generated file."""
    served: Attribute | None = None
    """Names the model that really answered."""


class Code(Model):
    block: Selector = "pre"
    """A code block with its header."""
    body: Selector = "code"
    line: Selector | None = None
    """One line, where the body has no newline characters."""
    gap: Selector | None = None
    """Stands in for lines that are not mounted."""
    copy_button: Selector | None = None
    unlabelled: Several[str] = ()
    """Header texts that name no language."""


class Markdown(Model):
    code: Code = Code.model_construct()
    inline_code: Selector | None = None
    """Besides `code` elements."""
    math: Attribute | None = None
    """An element that holds its TeX in an attribute. KaTeX annotations are always read."""
    display_math: Selector | None = None
    citation: Selector | None = None
    """A link whose text may end in a count, such as "+3"."""
    image: Selector | None = None
    """A control that wraps an image of the text."""
    fold: Selector | None = None
    """The button, with aria-expanded, of a section of the answer. It is opened before reading."""
    diagram: Selector = "svg[aria-roledescription], svg.marks"
    """A drawing in place of a code block; by default, Mermaid's and Vega's. It needs `copy_button`."""
    copy_button: Selector | None = None
    """In our exchange: copies the whole answer as Markdown. Only diagrams are taken from that."""
    tags: dict[Literal["p", "strong", "em", "h2", "h3", "ul", "ol", "li", "blockquote"], Selector] = {}
    """Elements to read as another tag."""


class Slider(Model):
    handle: Selector
    """Carries aria-valuenow."""
    control: Selector
    """Takes the arrow keys. Its text, or else `shown`, names the position."""


class Choice(Model):
    open: Matches
    """Clicked in order. The options are those that the last click reveals."""
    more: Matches = ()
    """Each is clicked after `open` to reveal further options."""
    options: Selector = '[role="menuitemradio"]'
    slider: Slider | None = None
    selected: Selector = '[aria-checked="true"], [aria-selected="true"]'
    label: Pattern | None = None
    """The part of an option's text that is its name; by default, its first piece of text."""
    value: str | None = None
    """An attribute that is accepted as the option's name too."""
    shown: Selector | None = None
    """Names the current choice while the picker is closed."""


class Picker(Model):
    model: Choice | None = None
    effort: Choice | None = None


class Layout(Model):
    extends: str | None = None
    """Another layout of this vendor, of which this one gives only the differences."""
    evidence: Evidence | None = None
    detect: Selector
    """Matches on this layout only."""
    ignore: Selector | None = None
    """Parts of the document to skip, such as hidden earlier pages."""
    composer: Composer
    uploads: Uploads | None = None
    turns: Turns
    answer: Answer
    signs: dict[str, Matches] = {}
    """In-flight signs in our exchange, by the name that progress lines show."""
    page_signs: dict[str, Matches] = {}
    """In-flight signs outside the turns."""
    finished: Selector | None = None
    """The finished marker, in our exchange and outside its prompt and answer."""
    confirmed: Selector | None = None
    """A second, independent sign of the end, such as a turn-state attribute."""
    window: Duration = 5
    """The stability window of a layout that has no `finished`."""
    errors: dict[Trouble, Matches] = {}
    """In our exchange, outside its prompt and answer. They end the session at once."""
    flaws: dict[Trouble, Matches] = {}
    """In our exchange. They end the session if still there once the page has settled."""
    markdown: Markdown = Markdown.model_construct()
    picker: Picker = Picker.model_construct()
