"""Page options: how the site behaves, whatever the answer is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# Seconds, or None for never. A change also applies to waits that have already begun.
Delay = float | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """Described one by one in docs/practice-site.md."""

    signed_out: bool = False
    challenge: bool | Literal["branded"] = False
    rate_limited: bool = False
    consent: bool = False
    unknown_layout: bool = False
    gone: bool = False
    error_page: bool = False

    hydrate_delay: Delay = 0
    late_mount: Delay = 0
    mounted_turns: int = 0
    stale_page: bool = False
    reverse_order: bool = False
    animation_frames: bool = False
    locale: Literal["en", "ja"] = "en"

    draft: str = ""
    draft_delay: Delay = 0
    keep_draft: bool = False
    paste_limit: int | None = None
    send_shifts: bool = False
    ignore_submit: bool | Literal["hidden"] = False
    commit_delay: Delay = 0
    id_delay: Delay = 0.1
    durable_delay: Delay = 0.3
    collapse_cuts: bool = False
    work_mode: bool = False

    upload_delay: Delay = 0.1
    stuck_uploads: Sequence[str] = ()

    model: str | None = None
    effort: str | None = None
    disabled_models: Sequence[str] = ()
    picker_ignores: bool = False
    picker_delay: Delay = 0

    code_lines: int = 36
    copy_drops_backslashes: bool = False
    copy_broken: bool = False
