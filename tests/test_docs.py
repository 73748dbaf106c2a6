"""The manual's examples run, and its lists are whole."""

import re
import threading
from dataclasses import fields
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import cli

import lastword
from lastword import scratch
from lastword.core.reasons import REASONS
from lastword.schema.settings import load_settings

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("example", blocks("agents.md", "python"), ids=["ask", "errors", "asyncio"])
def test_the_python_examples_print_their_answers(home, practice, capsys, example):
    site = practice()
    scratch.prepare(home, {"vendors": {"chatgpt": {"url": site.url}}})
    exec(example, {})
    printed = capsys.readouterr().out
    assert site.sends
    assert all(send.answer in printed for send in site.sends)


def test_the_vendor_examples_mend_a_shipped_vendor_and_add_one_for_a_new_page(home):
    mended, added = blocks("vendors.md", "yaml")
    (home.vendors / "chatgpt.yaml").write_text(mended)
    (home.vendors / "mychat.yaml").write_text(added)
    assert cli("vendors", "check").returncode == 0
    pages = partial(SimpleHTTPRequestHandler, directory=ROOT / "tests")
    with ThreadingHTTPServer(("127.0.0.1", 0), pages) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/mychat.html"
        done = cli("ask", "-v", "mychat", "--url", url, "Hello")
        server.shutdown()
    assert done.stdout == "You said: Hello\n"


def test_the_settings_example_loads(own_home):
    own_home.settings.write_text(*blocks("settings.md", "yaml"))
    assert load_settings(own_home).vendor == "gemini"


def test_every_reason_and_field_is_documented():
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    names = [*REASONS, *(each.name for kind in (lastword.Session, lastword.Event) for each in fields(kind))]
    assert [name for name in names if f"`{name}`" not in page] == []


def test_every_link_leads_to_a_file():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name
