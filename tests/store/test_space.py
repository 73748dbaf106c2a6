"""`prune` gives the disk its space back."""

import shlex
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from helpers.harness import cli
from helpers.namespaces import unshare
from helpers.stored import put

from lastword.home import Home
from lastword.store import Store
from lastword.store.database import APPLICATION_ID, MIGRATIONS

MB = 2**20
KEPT = "kept " * (MB // 5)


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def large(request, tmp_path, monkeypatch):
    """A home with 8 MB of old answers, and 1 MB that is new."""
    monkeypatch.setenv("LASTWORD_HOME", str(tmp_path / "home"))
    (home := Home.locate()).create()
    if request.param == 1:
        with closing(sqlite3.connect(home.store)) as old:
            old.executescript(
                f"PRAGMA journal_mode = WAL; {MIGRATIONS[0]}"
                f" PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1"
            )
    with Store(home) as store:
        for number in range(4):
            put(store, f"old{number}", answer="private " * (MB // 4), ended_at=1)
        put(store, "new", answer=KEPT, ended_at=time.time())
    return home


def pruned(home):
    """The file's size, once it is seen to hold the new answer and no trace of the old ones."""
    assert not any(b"private private" in file.read_bytes() for file in home.path.glob("store.sqlite*"))
    with Store(home) as store:
        assert [each.answer for each in store.recent(9, whole=True)] == [KEPT]
        assert store.run("PRAGMA integrity_check")[0][0] == "ok"
    return home.store.stat().st_size


def prune_on_a_small_disk(home, free):
    """Runs `prune` on a copy of the home with `free` bytes beside it, and copies the result back."""
    (disk := home.path.with_name("disk")).mkdir()
    source, target, python = map(shlex.quote, (str(home.path), str(disk), sys.executable))
    script = (
        f"mount -t tmpfs -o size=16m none {target} && cd {target} && cp -r {source} home"
        f" && head -c {free} /dev/zero > room && (cat /dev/zero > filler 2>&-; rm room)"
        f" && LASTWORD_HOME={target}/home {python} -m lastword prune && cp home/store.sqlite* {source}"
    )
    done = subprocess.run([*unshare("--mount"), "sh", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_prune_shrinks_the_file_while_the_store_is_open_elsewhere(large):
    with Store(large):
        assert cli("prune").returncode == 0
        assert large.store.stat().st_size < 1.5 * MB
    pruned(large)


@pytest.mark.slow
def test_prune_works_on_a_full_disk_by_first_deleting_the_cache(large):
    large.cache.mkdir()
    (large.cache / "compiled").write_bytes(bytes(3 * MB // 2))
    prune_on_a_small_disk(large, free=0)
    assert pruned(large) < 1.5 * MB


def test_prune_with_less_room_than_it_keeps_shrinks_the_file_or_says_what_it_needs(large, request):
    said = prune_on_a_small_disk(large, free=MB // 4)
    if "format 1" in request.node.name:
        assert "free 2 MB" in said
        assert pruned(large) > 9 * MB
        cli("prune")
    assert pruned(large) < 1.5 * MB
