"""Run by make_home.py under release 0.1.0, whose internal modules it uses. It writes the fixture."""

import json
import os
import re
import shutil
import sqlite3
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import surface
import yaml
from cases import check_vendor_files

import lastword
from lastword import aio, practice, scratch
from lastword.client.options import Options
from lastword.core.reasons import REASONS
from lastword.home import Home
from lastword.practice import scenario

HERE = Path(__file__).resolve().parent
FIRST, SECOND = "The first half. ", "The second half."
HELD = [{"say": FIRST}, {"wait": "never"}]
SCRIPTS = {
    "finished": [{"say": "**Whole**, with 漢字."}, {"file": {"name": "notes.txt", "content": "Notes\n"}}],
    "failed": "error",
    "timed-out": HELD,
    "cancelled": HELD,
    "in-flight": HELD,
}
# Commands with --json, whose fields are recorded. {name} is a session's id.
REPORTS = (
    *("poll {finished}", "show {finished}", "show {follow-up} --thread", "stop {finished}"),
    *("resume {finished}", "watch {finished}", "status", "vendors list", "vendors check"),
    *("prune --older-than 999d", "ask Hello --dry-run"),
)


@contextmanager
def new_home(path, checkout, site):
    """With the vendor files, and settings that spell out every key."""
    home = Home(path.absolute())
    home.create()
    shutil.copytree(HERE / "home/vendors", home.vendors)
    settings = yaml.safe_load((checkout / "config/defaults.yaml").read_text())
    settings |= {"vendor": "mychat", "timeout": "45m", "vendors": {"mychat": {"url": site.url}}}
    settings["browser"]["args"] = list(scratch.OFFLINE_FLAGS)
    settings["limits"]["cool_down"] = 0
    home.settings.write_text(yaml.safe_dump(settings, sort_keys=False))
    os.environ.update(LASTWORD_HOME=str(home.path), LASTWORD_HEADLESS="1")
    try:
        yield home
    finally:
        scratch.shut_down(home)


def until(check):
    give_up = time.monotonic() + 120
    while not check():
        assert time.monotonic() < give_up
        time.sleep(0.2)


def make_sessions(site):
    ids = {}

    def start(name, **options):
        ids[name] = lastword.submit(f"The {name} question.", **options).id

    def ends(name, state):
        with suppress(lastword.SessionError):
            lastword.wait(ids[name])
        assert lastword.get(ids[name]).state == state, lastword.get(ids[name])

    def streams(name):
        until(lambda: (now := lastword.get(ids[name])).state == "streaming" and now.url and now.partial)

    for name, steps in SCRIPTS.items():
        site.script(steps, when=name)
    there = {"vendor": "chatgpt", "url": site.url}
    start("finished", key="release-key", model="high", **there)
    ends("finished", "complete")
    start("timed-out", timeout=20, **there)
    ends("timed-out", "timeout-failed")
    start("follow-up", follow_up=ids["finished"])
    start("own-vendor")
    start("failed", **there)
    start("not-sent", model="No such model", **there)
    start("cancelled", **there)
    streams("cancelled")
    lastword.stop(ids["cancelled"])
    ends("cancelled", "cancelled")
    for name in ("follow-up", "own-vendor"):
        ends(name, "complete")
    for name in ("failed", "not-sent"):
        ends(name, "failed")
    start("in-flight", **there)
    streams("in-flight")
    return ids


def output(*arguments):
    return surface.run(*arguments).stdout


def commands(*parent):
    listed = output(*parent, "--help").partition("Commands:\n")[2].partition("\n\n")[0]
    return [" ".join([*parent, name]) for name in re.findall(r"^  (\w+)", listed, re.MULTILINE)]


def python_names():
    for module in (lastword, aio, practice):
        for name in module.__all__:
            yield f"{module.__name__}:{name}"
            if isinstance(thing := getattr(module, name), type):
                members = [key for key in vars(thing) if not key.startswith("_")]
                members = [key for key in members if key not in getattr(thing, "__dataclass_fields__", ())]
                yield from (f"{module.__name__}:{name}.{key}" for key in members)


def manifest(ids):
    def fields(report):
        text = output(*report.format_map(ids).split(), "--json")
        return sorted(surface.json_fields(json.loads(text.splitlines()[-1] if "watch" in report else text)))

    return {
        "flags": surface.flags(["", *commands(), *commands("vendors")]),
        "json": {report: fields(report) for report in REPORTS},
        "reasons": {reason: surface.exit_codes(reason) for reason in REASONS},
        "mcp": surface.mcp_tools(),
        "python": {name: surface.describe(surface.find(name)) for name in python_names()},
        "options": sorted(Options.__annotations__),
        "skins": {name: surface.page_defaults(skin) for name, skin in practice.SKINS.items()},
        "steps": {name: sorted(keys) for name, keys in scenario._ACTIONS.items()},
        "signs": sorted(scenario._SIGNS),
        "scenarios": practice.Scenario.names(),
    }


def conversations(site):
    return {
        conversation: [
            {"id": turn.id, "reply": turn.state["replyId"], "prompt": turn.send.prompt} for turn in turns
        ]
        for conversation, turns in site._backend.conversations.items()
    }


def dump(home):
    with closing(sqlite3.connect(home.store)) as store:
        pragmas = ("application_id", "user_version", "journal_mode")
        lines = [f"PRAGMA {name} = {store.execute(f'PRAGMA {name}').fetchone()[0]};" for name in pragmas]
        text = "\n".join([*lines, *store.iterdump()])
    # SQLite writes most times with an exponent, where the tests could not find them to move them.
    return re.sub(r"\b1\.\d+e\+09\b", lambda time: repr(float(time[0])), text)


def by_line(sections):
    """JSON with one line for each entry of each section."""

    def section(value):
        if not isinstance(value, dict):
            return json.dumps(value)
        return "{\n" + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in value.items()) + "\n }"

    return "{\n" + ",\n".join(f" {json.dumps(k)}: {section(v)}" for k, v in sections.items()) + "\n}"


def main(checkout):
    with practice.PracticeSite() as site, new_home(Path("trial"), checkout, site):
        check_vendor_files(site)
    with practice.PracticeSite() as site, new_home(Path("home"), checkout, site) as home:
        ids = make_sessions(site)
        public = manifest(ids)
        shown = {name: json.loads(output("show", id, "--json")) for name, id in ids.items()}
        trace = output("show", ids["finished"], "--trace")
        scratch.shut_down(home)
        facts = {"made_at": time.time(), "origin": site.origin, "halves": [FIRST, SECOND]}
        files = {
            "manifest.json": by_line(public),
            "recorded.json": by_line(facts | {"sessions": shown, "conversations": conversations(site)}),
            "trace.json": trace,
            "home/store.sql": dump(home),
            "home/config.yaml": home.settings.read_text(),
        }
    for file in home.path.glob("sessions/**/*.*"):
        files[f"home/{file.relative_to(home.path)}"] = file.read_text()
    shutil.rmtree(HERE / "home/sessions", ignore_errors=True)
    for name, text in files.items():
        text = text.replace(str(home.path), "@HOME@").replace(os.getcwd(), "@HOME@")
        text = re.sub(r'("executable": ?)("[^"]*"|null)', r"\1@BROWSER@", text)
        (HERE / name).parent.mkdir(parents=True, exist_ok=True)
        (HERE / name).write_text(text.rstrip("\n") + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
