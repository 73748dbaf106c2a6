"""A practice page in plain Playwright."""

import time
from collections.abc import Callable

from playwright.sync_api import Locator, Page

from lastword.practice import PracticeSite

PATIENCE = 30_000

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
    "perplexity": ("[data-workflow-final-text]", "[aria-label^='Stop response']", "[aria-label^=Rewrite]"),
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
