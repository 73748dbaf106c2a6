"""One design of a site's page, as selectors. The docstrings are the JSON Schema's descriptions."""

from typing import Literal

from .base import Duration, Model, Pattern, Selector
from .markup import Answer, Markdown
from .match import Attribute, Matches
from .menus import Picker
from .writing import Composer, Uploads

Trouble = Literal[
    "site-error",
    "rate-limited",
    "interrupted",
    "needs-continue",
    "two-candidates",
    "answer-elsewhere",
    "wrong-model",
]


class Evidence(Model):
    date: str
    """When the page was last seen like this."""
    kind: Literal["run", "capture", "report"]
    """`run`: driven for real. `capture`: checked against a saved page. `report`: from others' notes."""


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
