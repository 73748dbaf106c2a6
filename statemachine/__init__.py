"""Ask an AI chat site in your own browser, and get the whole final answer.

The names below and `lastword.aio` are the public API. Every other module is internal.
"""

from .api import (
    ask,
    batch,
    drafts,
    events,
    export,
    fetch,
    get,
    get_setting,
    last_question,
    quit,
    resume,
    retry,
    search,
    send,
    sessions,
    set_setting,
    stop,
    submit,
    wait,
)
from .errors import (
    Failed,
    LastwordError,
    NeedsPerson,
    NotSent,
    SessionError,
    StillRunning,
    TimedOut,
    UsageError,
)
from .session import BatchResult, Event, Match, Session
from .version import VERSION as __version__

__all__ = [
    "BatchResult",
    "Event",
    "Failed",
    "LastwordError",
    "Match",
    "NeedsPerson",
    "NotSent",
    "Session",
    "SessionError",
    "StillRunning",
    "TimedOut",
    "UsageError",
    "__version__",
    "ask",
    "batch",
    "drafts",
    "events",
    "export",
    "fetch",
    "get",
    "get_setting",
    "last_question",
    "quit",
    "resume",
    "retry",
    "search",
    "send",
    "sessions",
    "set_setting",
    "stop",
    "submit",
    "wait",
]
