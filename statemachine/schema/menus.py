"""A layout's model and effort pickers."""

from .base import Model, Pattern, Selector
from .match import Matches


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
