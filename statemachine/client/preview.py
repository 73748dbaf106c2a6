"""What a plan would send, for --dry-run."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..durations import format_duration
from .plan import Plan

_BYTES_PER_TOKEN = 4
_WAYS = {"inline": "in the prompt", "bundle": "in the uploaded bundle", "upload": "uploaded as it is"}


def preview(plan: Plan) -> dict[str, Any]:
    message = plan.message
    return {
        "vendor": plan.route.vendor,
        "url": plan.job.url,
        "model": plan.model,
        "effort": plan.effort,
        "modes": list(plan.modes),
        "profile": plan.profile,
        "timeout": plan.job.timeout,
        "prompt": message.text,
        "bundle": message.bundle and message.uploads[message.bundle].decode(),
        "files": [{"path": path, "bytes": size, "way": way} for path, (size, way) in message.sources.items()],
        "uploads": [{"name": name, "bytes": len(content)} for name, content in message.uploads.items()],
        "chars": len(message.text),
        "tokens": -(-len(message.whole.encode()) // _BYTES_PER_TOKEN),
        "notices": list(plan.notices),
    }


def describe(plans: Sequence[Plan]) -> Iterator[str]:
    facts = preview(plans[0])
    for file in facts["files"]:
        yield f"file {file['path']}: {file['bytes']:,} bytes, {_WAYS[file['way']]}"
    for upload in facts["uploads"]:
        yield f"attachment {upload['name']}: {upload['bytes']:,} bytes"
    yield f"prompt: {facts['chars']:,} characters; all text: about {facts['tokens']:,} tokens"
    for plan in plans:
        choice = ", ".join(filter(None, (plan.model, plan.effort))) or "the picker's current model"
        choice += "".join(f"; --{mode}" for mode in plan.modes)
        deadline = format_duration(plan.job.timeout)
        place = f"{plan.route.vendor} at {plan.job.url}"
        yield f"would ask {place} ({choice}; deadline {deadline}); nothing was sent"
