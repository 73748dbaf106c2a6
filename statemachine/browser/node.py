"""Playwright's own process. It is slow to start, so the runner starts one while it is still importing."""

import asyncio

from playwright.async_api import Playwright, async_playwright

_early: list[asyncio.Task[Playwright]] = []


async def start_early() -> None:
    _early.append(asyncio.create_task(async_playwright().start()))
    await asyncio.sleep(0.01)  # Lets it spawn the process.


async def take() -> Playwright:
    return await (_early.pop() if _early else async_playwright().start())


async def stop_unused() -> None:
    if _early:
        await (await take()).stop()
