"""Every reason code: what happened, and the next step. `{id}` and `{vendor}` are filled in."""

from enum import StrEnum
from typing import Self

_RESUME = "run `lastword resume {id}`"
_MEND = "run `lastword learn {vendor}`, or see `lastword vendors inspect {id}` and mend the vendor file"
_LOOK = "look at the conversation"
_POINT = "find the chat on the site, and run `lastword resume {id} --url ADDRESS`"


class Reason(StrEnum):
    meaning: str
    next_step: str

    def __new__(cls, code: str, meaning: str = "", next_step: str = "") -> Self:
        reason = str.__new__(cls, code)
        reason._value_, reason.meaning, reason.next_step = code, meaning, next_step
        return reason

    # Needs a person.
    SIGNED_OUT = (
        "signed-out",
        "the site wants a sign-in",
        "run `lastword login {vendor}`, with the same --url if any",
    )
    CHALLENGE = "challenge", "the site shows a challenge", "pass it in the browser: `lastword login {vendor}`"
    CONSENT = "consent", "the site asks for consent", "answer its dialog in the browser"
    # Before the click.
    NO_BROWSER = "no-browser", "no browser", "run `lastword doctor`"
    SITE_UNREACHABLE = "site-unreachable", "the site did not load", "check the address and the network"
    LAYOUT_UNKNOWN = "layout-unknown", "the page matches none of the vendor's layouts", _MEND
    BAD_VENDOR_FILE = (
        "bad-vendor-file",
        "the vendor or settings file cannot be used",
        "run `lastword vendors check`",
    )
    NOT_SENT_IN_TIME = (
        "not-sent-in-time",
        "the deadline passed before the prompt was sent",
        "ask again with more --timeout",
    )
    MODEL_UNAVAILABLE = (
        "model-unavailable",
        "the model is absent or disabled",
        "see `lastword models {vendor}`",
    )
    MODEL_UNPROVEN = (
        "model-unproven",
        "the picker did not confirm the choice",
        "ask again, or leave out --model",
    )
    MODE_UNAVAILABLE = (
        "mode-unavailable",
        "the page does not offer a mode that was asked for",
        "check that the account has it, or ask without it",
    )
    MODE_UNPROVEN = (
        "mode-unproven",
        "the page did not confirm a mode that was asked for",
        "mend `modes` in the vendor file, or ask without it",
    )
    UPLOAD_FAILED = "upload-failed", "a file did not finish uploading", "ask again, or raise limits.upload"
    PROMPT_MANGLED = (
        "prompt-mangled",
        "the composer did not hold the prompt exactly",
        "attach it as a file with --file",
    )
    SEND_UNAVAILABLE = (
        "send-unavailable",
        "the Send button could not be pressed",
        "run `lastword doctor {vendor}`",
    )
    SEND_INTERRUPTED = "send-interrupted", "the tab was lost or left the chat before the click", "ask again"
    NO_CONVERSATION = "no-conversation", "there is no conversation to continue", "ask without --continue"
    # After the click.
    SEND_UNCONFIRMED = "send-unconfirmed", "Send was pressed, but our turn never appeared", _POINT
    RATE_LIMITED = "rate-limited", "the site shows a rate or usage limit", "wait until it lifts"
    SITE_ERROR = "site-error", "the site reported an error", _LOOK
    INTERRUPTED = "interrupted", "the answer was stopped or broke off on the site", _LOOK
    STREAM_BROKE = "stream-broke", "the answer's connection broke, and no fresh load showed the rest", _LOOK
    CUT_SHORT = "cut-short", "the site cut the answer, at its length limit or because the tab was lost", _LOOK
    EMPTY_ANSWER = "empty-answer", "the turn ended with no answer", _LOOK
    ANSWER_HAS_GAP = (
        "answer-has-gap",
        "part of the answer could not be read",
        "read it at the conversation's URL",
    )
    ANSWER_ELSEWHERE = (
        "answer-elsewhere",
        "the content is outside the chat turn",
        "open the conversation's URL",
    )
    NEEDS_CONTINUE = (
        "needs-continue",
        "the site cut the answer and offers to continue",
        "continue at the conversation's URL",
    )
    NEEDS_INPUT = (
        "needs-input",
        "the site asks questions first",
        "reply with `lastword ask --continue {id} REPLY`; if a report comes anyway, " + _RESUME,
    )
    NO_REPORT = (
        "no-report",
        "the site gave an ordinary reply, and no research report",
        "insist with `lastword ask --continue {id} --research PROMPT`; if a report comes anyway, " + _RESUME,
    )
    PLAN_NOT_STARTED = (
        "plan-not-started",
        "the site's research plan has not been started",
        "start it at the conversation's URL",
    )
    TWO_CANDIDATES = "two-candidates", "the site offers two answers", "choose one at the conversation's URL"
    WRONG_MODEL = "wrong-model", "another model than the one asked for answered", "ask again later"
    CONVERSATION_LOST = "conversation-lost", "the tab was lost, and the chat was not found again", _POINT
    TWO_CHATS = "two-chats", "the tab was lost, and several new chats hold this prompt", _POINT
    NOT_READY = "not-ready", "the conversation did not become ready", _LOOK
    LAYOUT_CHANGED = "layout-changed", "the page no longer fits the vendor file", _MEND
    DEADLINE = "deadline", "the deadline passed with no final answer", _RESUME
    STALLED = "stalled", "the page shows both finished and in flight", _RESUME
    STOPPED = "stopped", "stopped on request", "ask again if you still want the answer"
    INTERNAL_ERROR = (
        "internal-error",
        "lastword failed",
        "report it with `lastword show {id} --trace` and runner.log",
    )


REASONS: dict[str, tuple[str, str]] = {each.value: (each.meaning, each.next_step) for each in Reason}
NEEDS_PERSON = frozenset({Reason.SIGNED_OUT, Reason.CHALLENGE, Reason.CONSENT})
OUR_FAULT = frozenset({Reason.NO_BROWSER, Reason.INTERNAL_ERROR})
# Once the prompt may have gone, another look at the conversation may find the answer.
RESUMABLE = frozenset(Reason) - {Reason.STOPPED, Reason.WRONG_MODEL}
