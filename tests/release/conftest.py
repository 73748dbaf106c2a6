"""Brings back the home that release 0.1.0 made, as it was a moment after its runner died."""

import json
import os
import re
import sqlite3
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers.harness import scratch_home

from lastword.practice import PracticeSite

HERE = Path(__file__).parent
_TIME = re.compile(r"(?<![\w.-])1[78]\d{8}(\.\d+)?(?![\w-])")


@contextmanager
def _restored(path, *, in_flight):
    text = (HERE / "recorded.json").read_text("utf-8")
    made = json.loads(text)
    shift = round(time.time() - made["made_at"])
    with PracticeSite() as site, scratch_home(path):

        def moved(text):
            text = _TIME.sub(lambda found: repr(float(found[0]) + shift), text)
            text = text.replace("@BROWSER@", json.dumps(os.environ.get("LASTWORD_BROWSER")))
            return text.replace(made["origin"], site.origin).replace("@HOME@", path.as_posix())

        for file in (HERE / "home").rglob("*.*"):
            copy, content = path / file.relative_to(HERE / "home"), moved(file.read_text("utf-8"))
            if file.name != "store.sql":
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(content, "utf-8")
                continue
            with closing(sqlite3.connect(path / "store.sqlite")) as store:
                store.executescript(content)
                if not in_flight:
                    store.executescript(
                        "PRAGMA foreign_keys = ON; DELETE FROM sessions WHERE NOT tidy; DELETE FROM tabs"
                    )
        now = json.loads(moved(text))
        ids = {name: session["id"] for name, session in now["sessions"].items()}
        yield SimpleNamespace(**now, ids=ids, site=site, path=path, old_origin=made["origin"])


@pytest.fixture(scope="module")
def ended(tmp_path_factory):
    """The home without its session in flight, so that reading it starts no runner."""
    with _restored(tmp_path_factory.mktemp("release"), in_flight=False) as home:
        yield home


@pytest.fixture
def restore(tmp_path):
    with ExitStack() as stack:
        yield lambda in_flight: stack.enter_context(_restored(tmp_path / "home", in_flight=in_flight))
