"""`fetch`, and follow-ups on an app with one address."""

import json

import pytest
from helpers import midway
from helpers.harness import cli, eventually, reaches, scratch_home

import lastword
from lastword.practice import scratch
from lastword.store import Store


@pytest.mark.slow
def test_fetch_takes_the_last_answer_sends_nothing_and_can_be_followed_up(home, practice):
    site = practice("grok")
    scratch.prepare(home, {"vendors": {"grok": {"url": site.url}}})
    second = lastword.ask("Two", follow_up=lastword.ask("One", vendor="grok"))
    fetched = json.loads(cli("fetch", second.url, "--json").stdout)
    assert (fetched["answer"], fetched["prompt"], len(site.sends)) == ("You asked: Two", "Two", 2)
    assert cli("ask", "-c", "Three").stdout == "You asked: Three\n"
    assert len({send.conversation for send in site.sends}) == 1
    assert lastword.export(second).count("## You") == 3


@pytest.mark.slow
def test_fetch_waits_for_an_answer_that_another_home_asked_for(home, practice, tmp_path):
    site = practice()
    url = lastword.get(midway.held(midway.submit(site))).url
    with scratch_home(tmp_path / "other"):
        done = cli("fetch", url, "--wait", "0", "--key", "k")
        assert (done.returncode, done.stdout) == (7, "")
        reaches("k", "streaming")
        site.release("go")
        assert (lastword.fetch(url, key="k").answer, len(site.sends)) == (midway.WHOLE, 1)


@pytest.mark.parametrize("url", ["http://127.0.0.1:1/", "https://example.com/c/1", "chatgpt.com/c/1"])
def test_fetch_refuses_what_is_no_conversation(no_runner, command, url):
    assert (command("fetch", url)[0], lastword.sessions()) == (2, [])


@pytest.mark.slow
def test_an_app_with_one_address_takes_follow_ups_until_its_tab_expires(own_home, practice):
    site = practice()
    scratch.prepare(own_home, {"limits": {"idle": 0}})
    own_home.vendors.mkdir()
    (own_home.vendors / "chatgpt.yaml").write_text("conversation: []")
    first = lastword.ask("One", url=site.url)
    assert first.url is None
    assert cli("ask", "-c", "Two").stdout == "You asked: Two\n"
    assert len(site.sends[1].history) > 0
    assert cli("ask", "--continue", first.id, "Again").returncode == 2
    scratch.prepare(own_home, {"limits": {"idle": 0, "follow_up": 0}})
    last = lastword.ask("Three", follow_up="last")
    with Store(own_home) as store:
        eventually(lambda: not store.tabs(last.id), "the tab's end")
    assert lastword.export(first).count("## You") == 3
