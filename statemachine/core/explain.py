"""What holds a session in its state, in words."""

from .guards import right_conversation
from .machine import Step
from .reasons import REASONS

_PAGES = {
    "no-browser": "waiting for the browser",
    "unreadable": "page unreadable",
    "loading": "page loading",
    "unknown": "no layout matches",
    "lost": "opening a tab",
}


def holding(step: Step) -> str:
    facts, seen = step.facts, step.facts.seen
    if step.state == "complete":
        evidence = "finished marker" if seen.finished else "no in-flight sign"
        return f"{evidence}, stable {facts.stable_for:.1f} s"
    if step.reason:
        return REASONS[step.reason][0]
    if step.trigger == "resume":
        return "resumed"
    if step.state == "blocked":
        return REASONS[seen.wall][0] if seen.wall else "waiting for a person"
    if step.state == "queued" and seen.waiting_for:
        return seen.waiting_for
    if seen.page != "known":
        return _PAGES[seen.page]
    if not right_conversation(facts):
        return "tab shows another conversation"
    if seen.signs:
        return f"{seen.signs[0]} visible"
    if step.state == "queued":
        return "writing the prompt" if seen.composer else "waiting for the composer"
    if not seen.anchored:
        return "waiting for our turn to appear"
    if step.state == "streaming":
        return "text changing"
    if step.state == "stable":
        if facts.window == float("inf"):
            return "answer request still open"
        return f"stable {facts.stable_for:.1f} of {facts.window:g} s"
    return "only a placeholder so far" if seen.placeholder else "no answer text yet"
