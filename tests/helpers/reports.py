"""A scripted research run, and what its report must come out as."""

import re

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
    return pytest.mark.parametrize(
        "skin", [usual, *(pytest.param(skin, marks=pytest.mark.slow) for skin in others)]
    )


def report_steps(*, plan=True):
    """The turn ends with a note. The report comes after `site.release("go")`."""
    steps = [{"say": NOTE}, {"launch": "Tides"}, {"wait": "go"}, {"elsewhere": "research", "text": REPORT}]
    return [{"plan": "Tides"}] * plan + steps


def coming(name):
    def there():
        session = lastword.get(name)
        assert not session.done, session
        return session.url and session.holding == "waiting for the report"

    eventually(there, "the wait for the report")


def check_report(session, skin):
    expected = REPORT.replace(' "cite"', "")
    if skin == "gemini":
        expected = expected.replace("[Almanac]", "[1]").replace("[Harbour]", "[2]")
    listed = "\n".join(f"{number}. [{title}]({url})" for number, (title, url) in enumerate(SOURCES, 1))
    answer = re.sub("^#+", "#", session.answer or "")  # Claude draws headings one level down.
    assert (answer, session.warnings, session.files) == (f"{expected}\n\n## Sources\n\n{listed}", (), ()), (
        session
    )
    assert [(source["title"], source["url"]) for source in session.sources] == SOURCES
