"""How a vendor file points at something on a page."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from .base import Model, Pattern, Selector, Several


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


class Attribute(Model):
    selector: Selector | None = None
    """Inside the row; the row itself if left out."""
    attribute: str
