"""A home that release 0.1.0 made opens whole, and its sessions go on."""

import json
import subprocess
import threading
from pathlib import Path
from unittest.mock import patch

import pytest
from helpers.harness import ROOT, cli, eventually
from release.cases import check_vendor_files
from release.make_home import COMMIT

import lastword

TRACE = Path(__file__).with_name("trace.json")
ENDED = ("finished", "follow-up", "own-vendor", "failed", "not-sent", "timed-out", "cancelled")


def assert_holds(now, recorded):
    """Every recorded field has its value. The advice in `next_step` may be reworded."""
    kept = {key: value for key, value in recorded.items() if key not in ("events", "next_step")}
    assert {key: now[key] for key in kept} == kept


def assert_log_begins(events, recorded):
    assert len(events) >= len(recorded)
    for now, then in zip(events, recorded, strict=False):
        assert_holds(now, then)


@pytest.mark.parametrize("name", ENDED)
def test_an_ended_session_opens_whole(ended, name):
    recorded = ended.sessions[name]
    shown = json.loads(cli("show", recorded["id"], "--json").stdout)
    assert_holds(shown, recorded)
    assert_log_begins(shown["events"], recorded["events"])
    polled = cli("poll", recorded["id"])
    assert (polled.returncode, polled.stdout.strip()) == (recorded["exit_code"], recorded["answer"] or "")


def test_the_thread_the_file_and_the_key_are_kept(ended):
    thread = json.loads(cli("show", ended.ids["follow-up"], "--thread", "--json").stdout)
    assert [each["id"] for each in thread] == [ended.ids["finished"], ended.ids["follow-up"]]
    first = lastword.get(ended.ids["finished"])
    assert [Path(file).read_text() for file in first.files] == ["Notes\n"]
    assert first.key == "release-key"
    # A key stands for the question as it was asked, address included. Joining opens no page.
    same = {"key": first.key, "vendor": "chatgpt", "model": "high", "url": f"{ended.old_origin}/"}
    assert lastword.submit(first.prompt, **same).id == first.id
    with pytest.raises(lastword.UsageError, match="release-key"):
        lastword.submit("Another question.", **same)


def test_the_settings_and_vendor_files_are_read(ended):
    checked = {each["name"]: each["error"] for each in json.loads(cli("vendors", "check", "--json").stdout)}
    assert [checked[name] for name in ("mychat", "chatgpt", "config.yaml")] == [None] * 3
    planned = cli("ask", "Hello", "--dry-run", "--json").stdout
    assert "mychat" in planned and ended.site.url in planned


@pytest.mark.slow
def test_the_vendor_files_that_the_release_shipped_are_valid_as_a_users_own(restore):
    folder = restore(in_flight=False).path / "vendors"
    for name in ("chatgpt", "claude", "gemini", "grok", "llamacpp", "openwebui"):
        old = subprocess.run(["git", "show", f"{COMMIT}:vendors/{name}.yaml"], cwd=ROOT, capture_output=True)
        if old.returncode:
            pytest.skip("this checkout lacks the release's commit")
        for copy in (name, f"old-{name}"):
            (folder / f"{copy}.yaml").write_bytes(old.stdout)
    checked = cli("vendors", "check")
    assert checked.returncode == 0, checked.stderr
    assert "old-grok" in checked.stdout


@pytest.mark.slow
def test_each_way_that_format_1_names_trouble_still_ends_a_session(restore):
    check_vendor_files(restore(in_flight=False).site)


def test_an_old_session_is_shown_and_drawn(ended):
    recorded = ended.sessions["failed"]
    shown = cli("show", recorded["id"])
    assert shown.returncode == 0
    assert all(text in shown.stdout for text in (recorded["prompt"], "site-error", "sending"))
    drawn = cli("diagram", "--session", recorded["id"])
    assert drawn.returncode == 0
    assert "sending" in drawn.stdout and drawn.stdout != cli("diagram").stdout


@pytest.mark.parametrize("source", ["file", "store", "export"])
def test_an_old_trace_is_rerun_or_said_to_be_from_an_older_chart(ended, tmp_path, source):
    target = TRACE if source == "file" else ended.ids["finished"]
    entries = json.loads(TRACE.read_text())["entries"]
    if source == "export":
        exported = cli("show", target, "--trace")
        assert len(json.loads(exported.stdout)["entries"]) == len(entries)
        assert "question" not in exported.stdout
        (target := tmp_path / "trace.json").write_text(exported.stdout)
    done = cli("replay", target)
    said = done.stdout + done.stderr
    assert "damaged" not in said
    assert "older chart" in said or (done.returncode == 0 and "No divergence" in said)
    assert all(entry["state"] in done.stdout for entry in entries)
    steps = json.loads(cli("replay", target, "--json").stdout)["steps"]
    assert [step["recorded"] for step in steps] == [entry["state"] for entry in entries]


def bring_back(home, name, *answers):
    """Gives the site that session's conversation, under the same ids. An answer may wait at a gate."""
    conversation = home.sessions[name]["url"].rpartition("/")[2]
    turns, backend = home.conversations[conversation], home.site._backend
    ids = [conversation, *(turn[key] for turn in turns for key in ("id", "reply"))]
    exchanges = [(turn["prompt"], answer) for turn, answer in zip(turns, answers, strict=True)]
    with patch.object(backend, "new_id", side_effect=ids):
        threading.Thread(target=home.site.seed, args=[exchanges], daemon=True).start()
        eventually(lambda: turns[-1]["id"] in backend.turns, "the conversation")


def test_unfinished_sessions_go_on_and_an_old_conversation_takes_a_follow_up(restore):
    home = restore(in_flight=True)
    first, second = home.halves
    bring_back(home, "in-flight", [{"say": first}, {"wait": "go"}, {"say": second}])
    bring_back(home, "timed-out", first + second)
    bring_back(home, "finished", *(home.sessions[name]["answer"] for name in ("finished", "follow-up")))

    listed = {each["id"]: each for each in json.loads(cli("status", "--json").stdout)}
    assert listed.keys() == set(home.ids.values())
    assert listed[home.ids["in-flight"]]["partial"] == home.sessions["in-flight"]["partial"]
    third = lastword.submit("A third question.", follow_up=home.ids["follow-up"])
    assert third.deadline - third.created_at == pytest.approx(45 * 60, abs=5)
    resumed = cli("resume", home.ids["timed-out"])
    assert (resumed.returncode, resumed.stdout.strip()) == (0, first + second)

    assert not lastword.get(home.ids["in-flight"]).done
    home.site.release("go")
    watched = cli("watch", home.ids["in-flight"])
    assert (watched.returncode, watched.stdout.strip()) == (0, first + second)
    for name in ("in-flight", "timed-out"):
        events = json.loads(cli("show", home.ids[name], "--json").stdout)["events"]
        assert_log_begins(events, home.sessions[name]["events"])
        replayed = cli("replay", home.ids[name])
        assert "damaged" not in replayed.stdout + replayed.stderr
        assert "complete" in replayed.stdout

    assert lastword.wait(third.id, limit=60).answer == "You asked: A third question."
    (send,) = home.site.sends
    assert send.history == [home.sessions[name]["prompt"] for name in ("finished", "follow-up")]


def test_its_sessions_can_be_searched_and_exported(ended):
    old = ended.sessions["finished"]
    assert old["id"] in [each.id for each in lastword.search(old["answer"])]
    assert old["answer"] in lastword.export(old["key"])
