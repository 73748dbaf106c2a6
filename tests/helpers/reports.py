"""A scripted research run, and what its report must come out as."""

import pytest
from helpers.harness import eventually

import lastword

QUICK = {"windows": {"marker": 0.5, "no_marker": 3}, "patience": {"ready": 6}}
NOTE = "I am on it, and will post the report here."
SOURCES = [("Almanac", "https://almanac.example/moon"), ("Harbour", "https://harbour.example/")]
REPORT = (
    '# Tides\n\nThe moon pulls. [Almanac](https://almanac.example/moon "cite")\n\n'
    "| Port | Metres |\n| --- | --- |\n| Brest | 7 |\n\n"
    'It ebbs [Harbour](https://harbour.example/ "cite") '
    'and [Almanac](https://almanac.example/moon "cite") flows.'
)


def skins(usual, *others):
    """Only the first is in the default suite."""
    slow = [pytest.param(skin, marks=pytest.mark.slow) for skin in others]
    return pytest.mark.parametrize("skin", [usual, *slow])


def report_steps(*, plan=True, gate="go"):
    """The turn ends with a note. The report comes after `site.release(gate)`."""
    steps = [{"say": NOTE}, {"launch": "Tides"}, {"wait": gate}, {"elsewhere": "research", "text": REPORT}]
    return [{"plan": "Tides"}] * plan + steps


def coming(name):
    def there():
        session = lastword.get(name)
        assert not session.done, session
        return session.url and session.holding == "waiting for the report"

    eventually(there, "the wait for the report")


def whole_report(skin):
    text = "#" * (skin == "claude") + REPORT.replace(' "cite"', "")  # Claude draws headings one level down.
    if skin == "gemini":
        text = text.replace("[Almanac]", "[1]").replace("[Harbour]", "[2]")
    listed = "\n".join(f"{number}. [{title}]({url})" for number, (title, url) in enumerate(SOURCES, 1))
    return f"{text}\n\n## Sources\n\n{listed}"


def check_report(session, skin):
    assert (session.answer, session.warnings, session.files) == (whole_report(skin), (), ()), session
    assert [(source["title"], source["url"]) for source in session.sources] == SOURCES
