import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack

import pytest
from playwright.sync_api import Error, Page, sync_playwright
from practice.tabs import Opener, Tab

from lastword.practice import PracticeSite

LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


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
