"""What a person or a crash does to the test home's own browser."""

import json
from urllib.request import ProxyHandler, build_opener

import psutil


def _devtools(home, path):
    port = (home.profile / "DevToolsActivePort").read_text().split()[0]
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/json/{path}", timeout=30) as reply:
        return reply.read()


def close_tab(home, url):
    """Closes the one tab whose address starts with `url`."""
    (tab,) = [each for each in json.loads(_devtools(home, "list")) if each["url"].startswith(url)]
    _devtools(home, f"close/{tab['id']}")


def kill_browser(home):
    flag = f"--user-data-dir={home.profile}"
    ours = [each for each in psutil.process_iter(["cmdline"]) if flag in (each.info["cmdline"] or ())]
    main = [each for each in ours if not any(word.startswith("--type=") for word in each.info["cmdline"])]
    assert main
    for process in main:
        process.kill()
