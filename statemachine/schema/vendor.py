"""A chat site, as its YAML file describes it."""

import re
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from ..core.identity import after_host, conversation_id, host_of, is_loopback
from .base import VERSION, Address, Duration, IdPattern, Model, Pattern, Pause, Selector, Several, Version
from .layout import Layout, Trouble
from .match import Matches


class Pace(Model):
    gap: Pause = 1
    """The least time between two sends."""
    cap: PositiveInt = 5
    """Sessions in flight at once."""


class Alias(Model):
    model: str | None = None
    """The picker's label. `*` stands for any text, and the first option that fits is taken."""
    effort: str | None = None
    timeout: Duration | None = None
    served: Pattern | None = None
    """Must be found in the name of the model that answered, where the page gives one."""


class Placeholders(Model):
    yields: Several[Pattern] = ()
    """Whole short replies that are no answer, unless the finished marker shows."""
    outlasts: Several[Pattern] = ()
    """Whole short replies that are no answer even then."""


class Vendor(Model):
    version: Version = VERSION
    title: str | None = None
    url: Address | None = None
    """The new-chat page. Without one, the address comes from --url or the settings."""
    hosts: Several[str] = ()
    """The hosts that --url may name, besides loopback. Any, if left out."""
    conversation: Several[IdPattern] = ()
    """Searched in the address after its host; the group is the conversation's id."""
    provisional: Several[Pattern] = ()
    """Addresses that cannot be reopened."""
    continues: bool = False
    """The site goes on generating with no tab open."""
    timeout: Duration | None = None
    pace: Pace = Pace.model_construct()
    request: Pattern | None = None
    """The path of the POST that streams the answer."""
    models: dict[str, Alias] = {}
    lesser_models: Pattern | None = None
    """Served models that are a silent fallback, unless the selected model's name fits too."""
    loading: Selector | None = None
    """Shows before the app has started."""
    walls: dict[Literal["signed-out", "challenge", "consent"], Matches] = {}
    """Outside the turns. The first kind that matches counts."""
    throttled: Matches = ()
    """Rate-limit notices outside the turns."""
    notices: Matches = ()
    """Errors outside the turns, such as toasts."""
    placeholders: Placeholders = Placeholders.model_construct()
    canned: dict[Trouble, Several[Pattern]] = {}
    """Whole short replies that are errors."""
    layouts: Annotated[dict[str, Layout], Field(min_length=1)]
    """Newest first; the first whose `detect` matches is used."""

    def conversation_id(self, url: str) -> str | None:
        return conversation_id(url, self.conversation, self.provisional)

    def is_provisional(self, url: str) -> bool:
        return any(re.search(pattern, after_host(url)) for pattern in self.provisional)

    def accepts(self, url: str) -> bool:
        return not self.hosts or host_of(url) in self.hosts or is_loopback(url)

    def alias(self, name: str | None) -> Alias:
        """What --model stands for: one of `models`, or a label as the picker shows it."""
        known = (alias for key, alias in self.models.items() if name and plain(key) == plain(name))
        return next(known, None) or Alias.model_construct(model=name)

    def timeout_for(self, model: str | None, effort: str | None) -> float | None:
        asked = self.alias(model)
        labels = {plain(label) for label in (asked.model, effort or asked.effort) if label}
        fitting = [
            alias.timeout
            for alias in self.models.values()
            if alias.timeout and {plain(label) for label in (alias.model, alias.effort) if label} <= labels
            if alias.model or alias.effort
        ]
        return asked.timeout or max(fitting, default=self.timeout)


def plain(label: str) -> str:
    """A label without the differences that typing makes: case, hyphens and spacing."""
    return re.sub(r"[\s_-]+", " ", label).strip().casefold()
