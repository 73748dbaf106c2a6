"""A row that cannot be read fails its own session, and no other."""

import json

import pytest
from helpers import faults
from helpers.harness import cli, reaches
from helpers.midway import WHOLE, ends, held, submit, tidy
from helpers.stored import put

import lastword
from lastword.home import Home
from lastword.store import Store

FIELDS = [
    "'{broken'",
    "'[]'",
    "x'ff00fe'",
    "json_set(fields, '$.deadline', 'soon')",
    "json_set(fields, '$.warnings', json('[1]'))",
    "json_remove(fields, '$.created_at')",
]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("LASTWORD_HOME", str(tmp_path))
    with Store(Home.locate()) as store:
        store.run("DROP TRIGGER complete_is_final")
        yield store


def damage(store, name, column, value):
    store.run(f"UPDATE sessions SET {column} = {value} WHERE id = ?", [name])


def test_readers_show_a_damaged_session_as_failed_beside_the_others(store):
    put(store, "good")
    for number, value in enumerate(FIELDS):
        put(store, f"bad{number}", "streaming")
        damage(store, f"bad{number}", "fields", value)
    *bad, good = json.loads(cli("status", "--json").stdout)
    assert good["answer"] == "Because."
    assert [(each["state"], each["reason"]) for each in bad] == [("failed", "internal-error")] * len(FIELDS)
    assert all(each["sent"] != "no" and "cannot be read" in each["detail"] for each in bad)
    assert [cli(*words).returncode for words in (["status"], ["poll", "bad0"], ["show", "bad0"])] == [0, 1, 0]
    assert len(json.loads(cli("prune", "--older-than", "0", "--json").stdout)["deleted"]) == len(FIELDS) + 1


def test_a_whole_answer_outlives_its_record_and_a_damaged_one_is_never_returned(store):
    for name in ("record", "garbled", "missing"):
        put(store, name)
    damage(store, "record", "fields", "'{'")
    store.run("UPDATE texts SET body = CAST(x'42ff' AS TEXT) WHERE session = 'garbled' AND kind = 'answer'")
    store.run("DELETE FROM texts WHERE session = 'missing' AND kind = 'answer'")
    found = [(each.exit_code, each.answer) for each in map(store.get, ("record", "garbled", "missing"))]
    assert found == [(0, "Because."), (1, None), (1, None)]


@pytest.mark.slow
def test_the_runner_fails_each_damaged_session_alone(home, practice):
    site = practice()
    good = held(submit(site))
    faults.kill_runner(home)
    harms = {
        "xfields": ("fields", "'{'"),
        "xjob": ("job", "json_set(job, '$.colour', 1)"),
        "xjson": ("job", "'null'"),
        "xprogress": ("progress", "'{'"),
        "xstate": ("state", "'dancing'"),
    }
    with Store(home) as store:
        for name, harm in harms.items():
            put(store, name, "streaming")
            damage(store, name, *harm)
        store.run(
            "UPDATE sessions SET tidy = 0 WHERE id IN (SELECT value FROM json_each(?))",
            [json.dumps([*harms])],
        )
    site.release("go")
    assert reaches(good, "complete").answer == WHOLE
    tidy(home, *harms)
    for name in harms:
        assert (ends(name).reason, bool(ends(name).detail)) == ("internal-error", True)
    assert "colour" in lastword.get("xjob").detail
    assert lastword.resume("xprogress").state == "failed"
