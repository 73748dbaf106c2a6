"""The practice site, driven by plain Playwright. Gates hold each state, so nothing depends on timing."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection
from typing import Any

import pytest
from playwright.sync_api import Error, Locator, Page, sync_playwright

from lastword.practice import SKINS, PracticeSite, Scenario
from lastword.practice.rendering import Document, parse

PATIENCE = 30_000
LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# The answer, the Stop button, and a control that only a finished answer has.
MARKUP = {
    "chatgpt": (
        "[data-chatgpt-selection-message-id]",
        "form [aria-label=Stop]",
        "[aria-label='Regenerate response']",
    ),
    "chatgpt-classic": (
        "[data-message-author-role=assistant]",
        "[data-testid=stop-button]",
        "[data-testid=good-response-turn-action-button]",
    ),
    "gemini": (".markdown-main-panel", ".send-button.stop button", ".response-footer.complete"),
    "grok": (
        "[data-testid=assistant-message] .response-content-markdown",
        "[aria-label='Stop model response']",
        "[aria-label=Regenerate]",
    ),
    "claude": ("[data-perf-reply-text]", "[data-testid=chat-input-stop]", "[data-testid=action-bar-retry]"),
}


class Tab:
    def __init__(self, page: Page, site: PracticeSite) -> None:
        self.site = site
        self.page = page
        self.answer, self.stop, self.finished = map(self.page.locator, MARKUP[site.skin])
        self.editor = self.page.locator(".composer [role=textbox]")

    def ask(self, prompt: str) -> None:
        self.editor.focus()
        self.page.keyboard.insert_text(prompt)
        self.page.keyboard.press("Enter")

    def until(self, condition: Callable[[], object]) -> None:
        """Polls faster than Playwright's `expect`, and can watch the server's records too."""
        deadline = time.monotonic() + PATIENCE / 1000
        while not condition():
            assert time.monotonic() < deadline, f"Never came true on: {self.page.inner_text('body')}"
            self.page.wait_for_timeout(10)

    def shows(self, locator: Locator, *texts: str) -> None:
        self.until(lambda: tuple(locator.locator("p").all_text_contents()) == texts)

    def has(self, locator: Locator, count: int = 1) -> None:
        self.until(lambda: locator.count() == count)


Opener = Callable[..., Tab]


@pytest.fixture(scope="module")
def practice_page() -> Iterator[Page]:
    executable = (
        os.environ.get("LASTWORD_BROWSER") or shutil.which("chromium") or shutil.which("google-chrome")
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable, args=["--no-sandbox", *LOOPBACK_ONLY]
        )
        yield browser.new_page()
        browser.close()


@pytest.fixture
def open_tab(practice_page: Page) -> Iterator[Opener]:
    errors: list[str] = []

    def note(error: Error) -> None:
        errors.append(error.message)

    practice_page.on("pageerror", note)
    with ExitStack() as stack:
        yield lambda skin="chatgpt", **options: Tab(
            practice_page, stack.enter_context(PracticeSite(skin, **options))
        )
        practice_page.goto("about:blank")
    practice_page.remove_listener("pageerror", note)
    assert not errors


@pytest.mark.parametrize("skin", SKINS)
def test_an_answer_streams_and_outlives_a_reload(open_tab: Opener, skin: str) -> None:
    tab = open_tab(skin, id_delay=0, durable_delay=None, work_mode=True)
    site, prompt = tab.site, " Two  spaces\n\n<b>漢字</b>"
    site.script([{"say": "One."}, {"wait": "go"}, {"say": " Two."}])
    tab.page.goto(site.url)
    tab.ask(prompt)
    tab.shows(tab.answer, "One.")
    (send,) = site.sends
    assert (send.prompt, send.work_mode) == (prompt, skin == "chatgpt")
    assert send.conversation not in tab.page.url

    site.configure(durable_delay=0)
    tab.until(lambda: send.durable_at and tab.page.url.startswith(send.url))
    tab.page.reload()
    tab.has(tab.stop)
    tab.has(tab.finished, 0)
    site.release("go")
    tab.has(tab.finished)
    tab.has(tab.stop, 0)
    tab.shows(tab.answer, "One. Two.")
    tab.until(lambda: send.last_change_at)
    assert send.answer == "One. Two."

    site.script(
        [
            {"think": 0},
            {"commentary": "A remark."},
            {"block": True},
            {"say": Scenario.named("rich").steps[0]["say"]},
            {"image": "Picture"},
            {"file": {"name": "notes.txt", "content": "Notes"}},
            {"continue": True},
            {"error": "Broken", "toast": False},
        ]
    )
    tab.ask("More")
    for selector in ("table", "blockquote", ".katex-display", "img[alt=Picture]", ":text('notes.txt')"):
        tab.has(tab.page.locator(selector))
    tab.has(tab.page.get_by_role("alert").filter(has_text="Broken"))
    assert site.sends[1].history == [prompt]


def test_steps_that_mislead(open_tab: Opener) -> None:
    tab = open_tab(durable_delay=0)
    site = tab.site
    site.script(
        [{"say": "A"}, {"disconnect": 600}, {"say": "B"}, {"end": True}, {"wait": "go"}, {"say": "C"}]
    )
    tab.page.goto(site.url)
    tab.ask("Drop")
    tab.has(tab.page.get_by_text("Connection interrupted"))
    tab.until(lambda: site.sends[0].finished_at and tab.page.url == site.sends[0].url)
    tab.shows(tab.answer, "A")
    tab.has(tab.stop, 0)
    tab.page.reload()
    tab.shows(tab.answer, "AB")
    site.release("go")
    tab.shows(tab.answer, "ABC")

    site.script([{"say": "D"}, {"signs": {"bar": True}}, {"wait": "never"}, {"say": "E"}])
    tab.ask("Halt")
    tab.has(tab.finished, 2)
    tab.stop.dispatch_event("click")
    tab.has(tab.page.locator("[data-talvt-turn-state=cancelled]"))
    tab.until(lambda: site.sends[1].stopped)
    assert (site.sends[1].answer, site.sends[1].clicks) == ("D", ["stop"])


def test_walls_come_and_go_on_an_open_page(open_tab: Opener) -> None:
    tab = open_tab(challenge=True)
    response = tab.page.goto(tab.site.seed((f"Q{n}", f"A{n}") for n in range(500)))
    assert response and response.status == 403
    tab.has(tab.page.locator("#challenge-form"))
    with tab.page.expect_event("load"):
        tab.site.configure(challenge=False)
    tab.shows(tab.answer, *(f"A{n}" for n in range(494, 500)))
    for option, selector in [
        ("signed_out", "form[data-logged-out]"),
        ("rate_limited", "[role=dialog]"),
        ("unknown_layout", ".x-app"),
        ("stale_page", "main[hidden]"),
    ]:
        for shown in (True, False):
            tab.site.configure(**{option: shown})
            tab.has(tab.page.locator(selector), int(shown))
    assert not tab.site.sends


def test_a_long_paste_and_the_picker_reach_the_server(open_tab: Opener) -> None:
    tab = open_tab(paste_limit=10, upload_delay=None, model="6")
    tab.page.goto(tab.site.url)
    tab.editor.fill("More than ten characters")
    tab.has(tab.page.get_by_role("progressbar"))
    tab.site.configure(upload_delay=0)
    tab.has(tab.page.get_by_role("progressbar"), 0)
    tab.page.get_by_label("Select ChatGPT model").dispatch_event("click")
    tab.page.keyboard.press("ArrowRight")
    tab.ask("Short")
    tab.until(lambda: tab.site.sends)
    (send,) = tab.site.sends
    assert (send.prompt, send.model, send.effort) == ("Short", "6", "High")
    assert send.files == {"Pasted text.txt": b"More than ten characters"}


def test_fifty_streams_at_once_keep_their_own_answers() -> None:
    def ask(number: int) -> str:
        connection = HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE / 1000)
        body = {"messages": [{"id": str(number), "content": {"parts": [f"Prompt {number}"]}}]}
        connection.request("POST", SKINS["chatgpt"].answer_path, json.dumps(body))
        with connection.getresponse() as response:
            if len(site.sends) == 50:
                site.release("all")
            events = re.findall(r"^data: (\{.*)", response.read().decode(), re.MULTILINE)
        connection.close()
        return "".join(part["source"] for event in events for part in json.loads(event)["parts"] if part)

    with PracticeSite() as site, ThreadPoolExecutor(50) as pool:
        site.script([{"say": "{prompt}"}, {"wait": "all"}, {"say": " ends."}])
        assert list(pool.map(ask, range(50))) == [f"Prompt {number} ends." for number in range(50)]


@pytest.mark.parametrize("size", [1, 7, 100])
def test_markdown_parses_the_same_in_pieces(size: int) -> None:
    source, document = Scenario.named("rich").steps[0]["say"], Document()
    for start in range(0, len(source), size):
        document = document.extended(source[start : start + size])
    assert document.blocks == parse(source).blocks


def test_named_scenarios_are_valid() -> None:
    assert all(Scenario.named(name).steps for name in Scenario.names())


@pytest.mark.parametrize(
    "step",
    [
        {"sya": "text"},
        {"say": "text", "pause": 1},
        {"say": "text", "rate": 0},
        {"pause": "long"},
        {"signs": {"stpo": True}},
        {"configure": {"signedout": True}},
    ],
)
def test_a_bad_step_fails_in_the_caller(step: dict[str, Any]) -> None:
    with pytest.raises(ValueError):
        Scenario([step])
