"""A layout's model and effort pickers."""

from typing import Literal

from .base import Model, Pattern, Selector, Several
from .match import Matches


class Slider(Model):
    handle: Selector
    """Carries aria-valuenow."""
    control: Selector
    """Takes the arrow keys. The status that describes it, its text, or else `shown`, names the position."""
    ticks: Selector | None = None
    """In `control`, one for each position. They can be `locked`."""


class Choice(Model):
    open: Matches
    """Clicked in order. The options are those that the last click reveals."""
    more: Matches = ()
    """Each is clicked after `open` to reveal further options."""
    close: Literal["escape", "trigger"] = "escape"
    """What is tried first to close the menu: the key, or the first of `open`."""
    options: Selector = '[role="menuitemradio"]'
    slider: Slider | None = None
    selected: Selector = '[aria-checked="true"], [aria-selected="true"]'
    locked: Matches = ()
    """An option that cannot be chosen though it is not disabled, or something in one."""
    label: Pattern | None = None
    """The part of an option's text that is its name; by default, its first piece of text."""
    sublabel: Selector | None = None
    """In an option: a second name for it."""
    names: dict[str, Several[str]] = {}
    """For a name that no option has, the others to try, in order: later names, translations, values."""
    value: str | None = None
    """An attribute that is accepted as the option's name too."""
    shown: Selector | None = None
    """Names the current choice while the picker is closed."""


class Picker(Model):
    model: Choice | None = None
    effort: Choice | None = None
