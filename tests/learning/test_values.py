"""The parts of learning that need no browser."""

import re

import pytest
import yaml
from helpers.harness import cli

from lastword.core.identity import conversation_id, conversation_pattern
from lastword.learning.yaml_text import render

UUID, OTHER = "0b1c2d3e-0000-4000-8000-00000000aaaa", "ffffffff-1111-4000-8000-00000000bbbb"


@pytest.mark.parametrize(
    ("start", "seen", "later", "expected"),
    [
        ("/", [f"/c/{UUID}"], f"/c/{OTHER}?x=1", OTHER),
        ("/c/new", [f"/c/{UUID}"], "/c/new", None),
        ("/", [f"/#/chat/{UUID}"], f"/#/chat/{OTHER}", OTHER),
        ("/", [f"/c/{UUID}?rid={OTHER}", f"/c/{UUID}?rid={UUID}"], f"/c/{OTHER}?rid={UUID}", OTHER),
        ("/u/1/app", ["/u/1/app/a1b2c3d4e5f60718"], "/u/1/app/ffffffffffffffff", "f" * 16),
        ("/", ["/?thread=17"], "/?a=b&thread=204", "204"),
        ("/", ["/aB3dE5gH"], "/zzzzzzzz9", "zzzzzzzz9"),
    ],
)
def test_a_conversation_pattern_fits_later_conversations(start, seen, later, expected):
    pattern = conversation_pattern(f"http://h{start}", [f"http://h{each}" for each in seen])
    assert re.compile(pattern).groups == 1
    assert conversation_id(f"http://h{later}", [pattern]) == expected


@pytest.mark.parametrize("seen", [["/"], ["/chat"], ["/c/1", "/c/2"]])
def test_an_address_that_names_no_one_conversation_gives_no_pattern(seen):
    assert conversation_pattern("http://h/", [f"http://h{each}" for each in seen]) is None


def test_text_from_a_page_stays_text_in_the_file():
    texts = ["#id", "[a='b']", "no", "null", "a: b", "é\nversion: 9", r"\d+", "*"]
    data = {"each": dict.fromkeys(texts, "yes"), "list": texts, "gone": None}
    assert yaml.safe_load(render(data, ["Heading."], {("list",): "Comment."})) == data


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fresh"], "--url"),
        (["../up", "--url", "http://127.0.0.1:1"], "cannot name a vendor"),
        (["fresh", "--url", "localhost:8080"], "not a web address"),
        (["chatgpt", "--report", "."], "--report . is a folder"),
    ],
)
def test_bad_usage_is_refused(home, arguments, words):
    done = cli("learn", *arguments)
    assert done.returncode == 2
    assert words in done.stderr
