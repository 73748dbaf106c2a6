"""Recognising our prompt as a site redraws it, on plain text."""

import argparse
import inspect
import re
import textwrap

import pytest

from lastword.core.echo import is_same, resembles

CODE = "".join(f"value_{number} = {number} * 2\n" for number in range(120))
TABLE = "| Name | Size |\n|---|---|\n| [one](https://example.com/1) | 1 |\n\n1. First\n2. Second &amp; last\n"
SOURCES = {
    "similar lines": CODE,
    "a module": inspect.getsource(textwrap),
    "a long one": inspect.getsource(argparse),
}


def numbered(code):
    """As a code editor shows it: buttons, then a gutter, then the lines that are mounted."""
    lines = code.splitlines()[:36]
    return "python Collapse Save Copy " + " ".join(map(str, range(1, 37))) + " " + "\n".join(lines)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("redraw", [str, numbered, lambda code: code[:600] + "… Show more"])
def test_a_file_is_recognised_however_it_is_drawn(name, redraw):
    prompt = f"Review this file.\n\n```python\n{SOURCES[name]}```"
    shown = f"Review this file. {redraw(SOURCES[name])}"
    assert resembles(shown, prompt)
    assert is_same(shown, prompt)


def test_rendered_markdown_is_the_same_prompt():
    assert is_same("Name Size one 1 First Second & last", TABLE)


@pytest.mark.parametrize(
    ("shown", "prompt"),
    [
        ("Question 12", "Question 1"),
        ("Question 1", "Question 12"),
        ("Summarise the second chapter", "Summarise the first chapter"),
        ("Hello, and then a good deal more that we never wrote", "Hello"),
        (f"Review this. {re.sub('value', 'other', CODE)}", f"Review this.\n```\n{CODE}```"),
        (f"{CODE} Is it fast?", f"{CODE} Is it safe?"),
        ("", "Hello"),
    ],
    ids=[
        "longer number",
        "shorter number",
        "one word",
        "added text",
        "another file",
        "the last line",
        "blank",
    ],
)
def test_another_prompt_is_not_ours(shown, prompt):
    assert not is_same(shown, prompt)
