"""Every reason code: what happened, and the next step. `{id}` and `{vendor}` are filled in."""

_RESUME = "run `lastword resume {id}`"
_INSPECT = "run `lastword vendors inspect {id}` and mend the vendor file"
_LOOK = "look at the conversation before asking again"

REASONS: dict[str, tuple[str, str]] = {
    # Needs a person.
    "signed-out": ("the site wants a sign-in", "run `lastword login {vendor}`, with the same --url if any"),
    "challenge": ("the site shows a challenge", "pass it in the browser: `lastword login {vendor}`"),
    "consent": ("the site asks for consent", "answer its dialog in the browser"),
    # Before the click.
    "no-browser": ("no browser", "run `lastword doctor`"),
    "site-unreachable": ("the site did not load", "check the address and the network"),
    "layout-unknown": ("the page matches none of the vendor's layouts", _INSPECT),
    "bad-vendor-file": ("the vendor or settings file cannot be used", "run `lastword vendors check`"),
    "not-sent-in-time": ("the deadline passed before the prompt was sent", "ask again with more --timeout"),
    "model-unavailable": ("the model is absent or disabled", "choose one that the picker offers"),
    "model-unproven": ("the picker did not confirm the choice", "ask again, or leave out --model"),
    "upload-failed": ("a file did not finish uploading", "ask again, or raise limits.upload"),
    "prompt-mangled": ("the composer did not hold the prompt exactly", "attach it as a file with --file"),
    "send-unavailable": ("the Send button could not be pressed", "run `lastword doctor {vendor}`"),
    "no-conversation": ("there is no conversation to continue", "ask without --continue"),
    # After the click.
    "send-unconfirmed": ("Send was pressed, but our turn never appeared", "check the site's chat list"),
    "rate-limited": ("the site shows a rate or usage limit", "wait, then ask again"),
    "site-error": ("the site reported an error", _LOOK),
    "interrupted": ("the answer was stopped or broke off on the site", _LOOK),
    "cut-short": ("the tab was lost, and this site stops generating without it", "ask again"),
    "empty-answer": ("the turn ended with no answer", _LOOK),
    "answer-has-gap": ("part of the answer could not be read", "read it at the conversation's URL"),
    "answer-elsewhere": ("the content is outside the chat turn", "open the conversation's URL"),
    "needs-continue": (
        "the site cut the answer and offers to continue",
        "continue at the conversation's URL",
    ),
    "two-candidates": ("the site offers two answers", "choose one at the conversation's URL"),
    "wrong-model": ("another model than the one asked for answered", "ask again later"),
    "conversation-lost": ("the tab was lost before the chat had an address", "check the site's chat list"),
    "not-ready": ("the conversation did not become ready", _LOOK),
    "deadline": ("the deadline passed with no final answer", _RESUME),
    "stalled": ("the page shows both finished and in flight", _RESUME),
    "stopped": ("stopped on request", "ask again if you still want the answer"),
    "internal-error": ("lastword failed", "report it with `lastword show {id} --trace` and runner.log"),
}

NEEDS_PERSON = frozenset({"signed-out", "challenge", "consent"})
# Another look at the conversation may find the answer.
RESUMABLE = NEEDS_PERSON | {
    *("deadline", "stalled", "not-ready", "rate-limited", "send-unconfirmed", "answer-has-gap"),
    *("needs-continue", "two-candidates", "bad-vendor-file", "internal-error"),
}
OUR_FAULT = frozenset({"no-browser", "internal-error"})
