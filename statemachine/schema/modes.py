"""A layout's switches: research, web search, a temporary chat, and archiving."""

from typing import Annotated, Literal

from pydantic import Field

from .base import Duration, Model
from .match import Matches

ModeName = Literal["temporary", "search", "research", "archive"]  # In the order of switching.


class Mode(Model):
    query: str | None = None
    """Added to the new chat's address, such as `temporary-chat=true`."""
    open: Matches = ()
    """Clicked in order to reveal the switch."""
    switch: Matches = ()
    """The first of these that shows is clicked, unless `proof` shows already."""
    timeout: Duration | None = None
    """The default deadline is at least this."""
    proof: Annotated[Matches, Field(min_length=1)]
    """Any of these, outside the turns, says that it is on. It may be behind `open`."""
