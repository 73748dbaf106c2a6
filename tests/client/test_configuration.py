"""`config`: the user's file keeps its shape, and is never left unusable."""

import pytest

import lastword
from lastword.schema.settings import load_settings

MINE = "# Mine\nvendor: 'grok'  # cheap\nlimits:\n  idle: 5m\n"


def test_an_edit_keeps_comments_and_line_ends_and_unset_undoes_it(no_runner, command):
    no_runner.settings.write_bytes(mine := MINE.replace("\n", "\r\n").encode())
    for words in (
        ["limits.files", "7"],
        ["vendors.openwebui.url", "http://localhost:1"],
        ["timeout", "1h30m"],
    ):
        assert command("config", "set", *words)[0] == 0
        assert command("config", "get", words[0])[1] == f"{words[1]}\n"
    assert load_settings(no_runner).limits.files == 7
    for key in ("limits.files", "vendors.openwebui.url", "timeout", "notify"):
        assert command("config", "unset", key)[0] == 0
    assert no_runner.settings.read_bytes() == mine
    assert lastword.get_setting("timeout") == "20m"
    assert command("config", "path")[1] == f"{no_runner.settings}\n"


@pytest.mark.parametrize("old", [None, "", "# Only a comment", "\ufeffvendor: grok", "{}", "limits:\n"])
def test_any_file_takes_a_list(no_runner, command, old):
    no_runner.settings.unlink() if old is None else no_runner.settings.write_text(old, "utf-8")
    assert command("config", "set", "browser.args", "--a=#b: c", "--d")[0] == 0
    lastword.set_setting("notify", "command:say 'it is: done'")
    settings = load_settings(no_runner)
    assert (settings.browser.args, settings.notify) == (("--a=#b: c", "--d"), ("command:say 'it is: done'",))
    assert ("# Only" in no_runner.settings.read_text("utf-8")) == ("#" in (old or ""))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["set", "timeout", "soon"], "not a duration"),
        (["set", "limits.idel", "5"], "did you mean 'idle'"),
        (["set", "vendor", "chatgtp"], "did you mean 'chatgpt'"),
        (["set", "vendors.grok.url", "http://example.com"], "not grok's site"),
        (["set", "vendor.name", "x"], "expected text"),
        (["set", "..", "x"], "is no key"),
        (["get", "timout"], "did you mean 'timeout'"),
        (["unset", "timout"], "did you mean 'timeout'"),
    ],
)
def test_a_mistake_changes_nothing(no_runner, command, words, message):
    no_runner.settings.write_text(MINE)
    code, _, said = command("config", *words)
    assert (code, no_runner.settings.read_text()) == (2, MINE)
    assert message in said
