"""The real probe on other people's saved pages of the real sites, where `../shared/sites` has them."""

import json
import re

import pytest
from helpers.harness import ROOT, inspected

SITES = ROOT.parent / "shared" / "sites"
PAGES = [
    (index.parents[1].name, index.parent / entry["file"], entry["expected"])
    for index in sorted(SITES.glob("*/captures/index.json"))
    for entry in json.loads(index.read_bytes())
]
pytestmark = pytest.mark.skipif(not PAGES, reason="the saved pages are not ours to ship; see docs/vendors.md")


def words(markdown):
    """The indexes give an answer's ends with or without Markdown's marks."""
    return re.sub(r"[\s#*`>-]+", " ", markdown).strip()


@pytest.mark.parametrize(("vendor", "page", "expected"), PAGES, ids=[page.stem for _, page, _ in PAGES])
def test_a_saved_page_reads_as_its_index_says(own_home, vendor, page, expected):
    seen = inspected(own_home, vendor, page.read_text("utf-8"))
    phases = {"logged_out": "signed-out", "challenge": "challenge", "in_flight": "in-flight"}
    phases |= {"finished": "finished"}
    assert seen["phase"] == next((phase for key, phase in phases.items() if expected.get(key)), "unknown")
    assert seen["warnings"] == []
    assert seen["user_turns"] == expected["user_turns"]
    if expected["last_answer_starts_with"] is None:
        assert seen["answer"] is None
    else:
        assert words(seen["answer"]).startswith(words(expected["last_answer_starts_with"]))
        assert words(seen["answer"]).endswith(words(expected["last_answer_ends_with"]))
        assert [part for part in expected["must_contain_markdown"] if part not in seen["answer"]] == []


@pytest.mark.slow
def test_the_earlier_answers_of_a_saved_page_convert_too(own_home):
    for vendor, page, expected in PAGES:
        if parts := expected.get("earlier_answers_contain_markdown"):
            html = page.read_text("utf-8")
            cuts = [found.start() for found in re.finditer(r'<[^<>]*data-turn="user"', html)][1:]
            answers = "\n".join(inspected(own_home, vendor, html[:cut])["answer"] for cut in cuts)
            assert [part for part in parts if part not in answers] == []
