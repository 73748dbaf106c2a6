"""`search`, on sessions put straight into a store."""

import json
import time
from datetime import date

import pytest
from helpers.harness import cli
from helpers.stored import put
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import lastword
from lastword.client import commands
from lastword.store import Store

DAY = 86400


@pytest.fixture
def store(own_home):
    with Store(own_home) as store:
        put(
            store,
            "lock",
            prompt="Where can this hang?",
            answer="A deadlock in `flush()`. Two deadlocks, in fact.",
        )
        put(
            store,
            "aside",
            prompt="List concurrency bugs",
            answer="Races, and so on. " * 50 + "Also a deadlock.",
        )
        put(store, "han", prompt="为什么天空是蓝色的？", answer="因为瑞利散射。ﾃｽﾄ")
        put(store, "code", prompt="Is C++ 100% safe?", answer="No: `a->b` in the café. 🎉")
        put(store, "plain", prompt="Is C safe?", answer="Not OR near.")
        yield store


def ids(words="", **filters):
    return [each.id for each in lastword.search(words, **filters)]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("deadlock", ["lock", "aside"]),
        ("DEADLO hang?", ["lock"]),
        ('"a deadlock in"', ["lock"]),
        ('"in deadlock"', []),
        ("flush()", ["lock"]),
        ("天空", ["han"]),
        ("蓝", ["han"]),
        ("空天", []),
        ("散射 テスト", ["han"]),
        ("c++", ["code"]),
        ("->", ["code"]),
        ("%", ["code"]),
        ("_", []),
        ("🎉 cafe", ["code"]),
        ("NOT OR NEAR(", ["plain"]),
        ("answer:deadlock", []),
    ],
)
def test_what_is_found_best_first(store, words, found):
    assert ids(words) == found


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, max_examples=150)
@given(st.text(st.sampled_from("\"*^:-(){}+'\\ a天\0\udc80") | st.characters()))
def test_any_text_is_a_query(store, words):
    assert len(ids(words)) <= 5


def test_filters(store):
    put(store, "old", "failed", prompt="deadlock", created_at=time.time() - 10 * DAY)
    store.run("UPDATE sessions SET vendor = 'grok' WHERE id = 'old'")
    day = date.fromtimestamp(store.get("old").created_at)
    for filters in (
        {"vendor": "Grok"},
        {"state": ["failed", "running"]},
        {"until": "7d"},
        {"since": day, "until": day},
    ):
        assert ids("deadlock", **filters) == ids(**filters) == ["old"], filters
    assert ids("deadlock", since="7d", limit=1) == ["lock"]
    for bad in ({"since": "soon"}, {"since": "7"}, {"state": "done"}, {"site": "x"}):
        with pytest.raises(lastword.UsageError):
            ids(**bad)


def test_the_command_shows_snippets_and_json_lists_sessions(store):
    put(store, "hostile", answer="deadlock \x1b[2J")
    printed = cli("search", "deadlock").stdout
    assert "…" in printed
    assert "Also a deadlock." in printed
    assert "\x1b" not in printed
    (found,) = json.loads(cli("search", "flush", "two", "--json").stdout)
    assert found.keys() - {"snippet"} == store.get("lock").to_json().keys()
    nothing = cli("search", "zebra")
    assert (nothing.returncode, nothing.stdout) == (0, "")


def test_an_answer_joins_a_prompt_that_was_indexed_while_it_ran(store):
    put(store, "late", "streaming", prompt="zebra", partial="draft")
    assert (ids("zebra"), ids("draft")) == (["late"], [])
    with store.transaction():
        store.set_text("late", "answer", "stripes")
        store.run("UPDATE sessions SET state = 'complete' WHERE id = 'late'")
    assert ids("zebra stripes") == ["late"]
    store.run("INSERT INTO words (words) VALUES ('integrity-check')")


def test_prune_leaves_no_word_in_the_file_and_the_rest_findable(store):
    put(store, "gone", answer="xylophone", ended_at=1)
    assert ids("xylophone") == ["gone"]
    assert commands.prune(store, "30d") == ["gone"]
    assert not any(b"ylophone" in file.read_bytes() for file in store.home.path.glob("store.sqlite*"))
    put(store, "next")  # It takes the pruned session's row number.
    assert (ids("xylophone"), ids("deadlock")) == ([], ["lock", "aside"])
