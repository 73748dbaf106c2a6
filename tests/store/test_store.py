"""A store that cannot be used gets a clear error, and is never overwritten."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from helpers.harness import cli
from helpers.stored import put

from lastword import UsageError
from lastword.home import Home
from lastword.store import Store, StoreError


@pytest.fixture
def filled(tmp_path, monkeypatch):
    monkeypatch.setenv("LASTWORD_HOME", str(tmp_path / "home"))
    with Store(home := Home.locate()) as store:
        put(store, "abcd")
        put(store, "abef")
    return home


def altered(pragma):
    def alter(path):
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA {pragma}")

    return alter


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b"no database" * 999), "corrupt"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "corrupt"),
        (altered("user_version = 99"), "newer lastword"),
        (altered("application_id = 1"), "not a lastword store"),
    ],
)
def test_an_unusable_store_is_named_and_left_as_it_is(filled, damage, message):
    damage(filled.store)
    before = filled.store.read_bytes()
    for command in (["status"], ["ask", "Hi"]):
        done = cli(*command, stdin="piped")
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert message in done.stderr
    assert filled.store.read_bytes() == before


def test_a_full_disk_is_named_and_loses_nothing(filled):
    with Store(filled) as store:
        store.run("PRAGMA max_page_count = 1")  # SQLite then fails just as on a full disk.
        with pytest.raises(StoreError, match="free some disk space"):
            put(store, "large", answer="x" * 100_000)
        assert [each.answer for each in store.recent(9, whole=True)] == ["Because."] * 2


def test_a_complete_session_never_changes(filled):
    with Store(filled) as store, pytest.raises(StoreError, match="never changes"):
        store.update(replace(store.get("abcd"), state="timeout-failed"), None)


def test_an_id_may_be_a_unique_prefix_or_last(filled):
    with Store(filled) as store:
        assert [store.resolve(name) for name in ("ABC", "last")] == ["abcd", "abef"]
        with pytest.raises(UsageError, match="abcd or abef"):
            store.resolve("ab")


def test_the_home_is_private(filled):
    assert [path.stat().st_mode & 0o077 for path in (filled.path, filled.store)] == [0, 0]


@pytest.mark.parametrize("age", ["30", " 7 ", "1.5"])
def test_prune_refuses_an_age_with_no_unit(filled, age):
    done = cli("prune", "--older-than", age)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"{age.strip()}d" in done.stderr
    with Store(filled) as store:
        assert len(store.recent(9)) == 2


def test_pruned_text_is_gone_from_the_files_while_the_store_is_open_elsewhere(filled):
    with Store(filled) as store:
        put(store, "wxyz", prompt="a private matter " * 999)
        assert cli("prune", "--older-than", "0").returncode == 0
        assert store.recent(9) == []
        files = list(filled.path.glob("store.sqlite*"))
        assert files
        assert [path.name for path in files if b"private matter" in path.read_bytes()] == []


def test_an_existing_home_becomes_private_unless_it_is_a_shared_folder(tmp_path):
    for name, before, after in (("own", 0o755, 0o700), ("shared", 0o1777, 0o1777)):
        (folder := tmp_path / name).mkdir()
        folder.chmod(before)
        Store(Home(folder)).close()
        assert folder.stat().st_mode & 0o7777 == after
        assert (folder / "sessions").stat().st_mode & 0o077 == 0
