"""What one guard implies about others. The exhaustive check assumes these; the simulation checks them.

A law left out only adds combinations, which makes the safety check stricter.
"""

LAWS = [
    ("ready", "page_known right_conversation anchored !walled"),
    ("page_known right_conversation anchored !walled", "ready"),
    ("quiet", "ready !in_flight"),
    ("ready !in_flight", "quiet"),
    ("turn_unmounted", "page_known right_conversation"),
    ("turn_unmounted anchored", "quiet settled !has_answer"),
    ("page_known right_conversation !anchored", "turn_unmounted"),
    ("composer_ready", "page_known right_conversation !in_flight"),
    ("draft_ready", "composer_ready"),
    ("wall_gone", "!walled"),
    ("page_known !walled", "wall_gone"),
    ("window_elapsed", "!text_changed"),
    ("tab_gone", "adrift !ready !composer_ready"),
    ("committed", "clicked"),
    ("recheck_due", "clicked"),
    ("out_of_time", "nobody_came"),
]


def literals(words):
    """`a !b` as [("a", True), ("b", False)]."""
    return [(word.removeprefix("!"), not word.startswith("!")) for word in words.split()]


_PARSED = [(literals(premise), literals(result)) for premise, result in LAWS]


def lawful(verdicts):
    """Whether no law is broken. Guards that `verdicts` lacks are still open."""
    return not any(
        all(verdicts.get(name) == value for name, value in premise)
        and any(verdicts.get(name, value) != value for name, value in result)
        for premise, result in _PARSED
    )
