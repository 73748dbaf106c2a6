"""All that release 0.1.0 offered is still there. manifest.json lists it; additions are free."""

import json
from pathlib import Path

import pytest
from helpers.harness import cli
from release import surface

import lastword
from lastword.practice import SKINS, PracticeSite, Scenario

MANIFEST = json.loads(Path(__file__).with_name("manifest.json").read_text("utf-8"))
# A value for each action of a step, and each further key, that does not take `True`.
VALUES = {
    **dict.fromkeys(("say", "commentary", "rewrite", "wait", "placeholder", "notice", "served", "text"), "a"),
    **dict.fromkeys(("think", "pause", "disconnect", "over", "rate", "repeat"), 1),
    "signs": dict.fromkeys(MANIFEST["signs"], False),
    "file": {"name": "a.txt", "content": "a"},
    "elsewhere": "research",
    "candidates": ["a", "b"],
    "configure": dict.fromkeys(MANIFEST["skins"]["chatgpt"]),
}


def test_commands_and_flags():
    now = surface.flags(list(MANIFEST["flags"]))
    assert not [
        (name, flag) for name, old in MANIFEST["flags"].items() for flag in old if flag not in now[name]
    ]


@pytest.mark.parametrize("report", MANIFEST["json"])
def test_json_fields(ended, report):
    text = cli(*report.format_map(ended.ids).split(), "--json").stdout
    value = json.loads(text.splitlines()[-1] if "watch" in report else text)
    assert set(MANIFEST["json"][report]) <= surface.json_fields(value)


def test_reasons_keep_their_exit_codes_and_have_a_next_step():
    assert {reason: surface.exit_codes(reason) for reason in MANIFEST["reasons"]} == MANIFEST["reasons"]
    _, step_for_unknown = surface.ending("no-such-reason", "failed", "yes")
    for reason in MANIFEST["reasons"]:
        assert surface.ending(reason, "failed", "yes")[1] != step_for_unknown, reason


def test_mcp_tools_and_their_arguments(ended):
    now = surface.mcp_tools()
    for name, old in MANIFEST["mcp"].items():
        assert set(now[name]["required"]) <= set(old["required"]), name
        for argument, types in old["arguments"].items():
            assert set(types) <= set(now[name]["arguments"][argument]), (name, argument)


@pytest.mark.parametrize("name", MANIFEST["python"])
def test_a_python_name_takes_the_calls_that_it_took(name):
    old, now = MANIFEST["python"][name], surface.describe(surface.find(name))
    assert (now["kind"], now.get("exit_code")) == (old["kind"], old.get("exit_code"))
    assert set(old.get("bases", ())) <= set(now.get("bases", ()))
    before, after = old.get("parameters", []), now.get("parameters", [])
    positional = [each for each in before if each["kind"].startswith("POSITIONAL")]
    assert after[: len(positional)] == positional
    assert all(each in after for each in before)
    assert all(each in before or each["default"] or each["kind"].startswith("VAR") for each in after)


def test_the_options_of_a_question(ended):
    first = ended.sessions["finished"]
    options = dict.fromkeys(MANIFEST["options"]) | {"files": (), "notify": ()}
    options |= {"key": first["key"], "vendor": "chatgpt", "model": "high", "url": f"{ended.old_origin}/"}
    assert lastword.get(first["id"]).key == first["key"]
    assert lastword.submit(first["prompt"], **options).id == first["id"]


def test_the_practice_sites_skins_options_steps_and_scenarios():
    for name, defaults in MANIFEST["skins"].items():
        assert defaults.items() <= surface.page_defaults(SKINS[name]).items()
    assert set(MANIFEST["scenarios"]) <= set(Scenario.names())
    steps = [
        {key: VALUES.get(key, True) for key in (name, *keys)} for name, keys in MANIFEST["steps"].items()
    ]
    assert Scenario(steps).steps == steps
    with PracticeSite("claude") as site:
        assert (site.skin, site.url) == ("claude", f"{site.origin}/new")
        assert site.origin.endswith(f":{site.port}")
