"""What --file sends, seen through --dry-run's plan. No browser."""

import os
from pathlib import Path

import pytest

from lastword import UsageError
from lastword.client.plan import make_plans
from lastword.client.preview import preview
from lastword.home import Home
from lastword.practice import scratch

KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAA\n"


@pytest.fixture
def plan(tmp_path, monkeypatch):
    project = tmp_path / "project"
    tree = {
        ".git/config": "",
        ".gitignore": "\ufeffbuild/\r\n*.log\r\n",
        ".env": "TOKEN=1",
        ".env.example": "TOKEN=",
        "build/out.py": "built",
        "notes [1].md": "````\ninner\n````\n",
        "src/.gitignore": "!keep.log\n",
        "src/a.py": "\ufeffa = 1\r\n",
        "src/deep/b.py": "b = 2",
        "src/deploy": KEY,
        "src/keep.log": "kept",
        "src/run.log": "ignored",
    }
    for name, text in tree.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(text.encode())
    monkeypatch.chdir(project)

    def make(*files, prompt="Why?", limits=None, sites=None, **options):
        scratch.prepare(home := Home(tmp_path / "home"), {"limits": limits or {}, "vendors": sites or {}})
        return preview(*make_plans(home, prompt, [{"files": files, **options}]))

    return make


def paths(planned):
    return [file["path"] for file in planned["files"]]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["src"], ["src/.gitignore", "src/a.py", "src/deep/b.py", "src/keep.log"]),
        (["**/*.py"], ["src/a.py", "src/deep/b.py"]),
        (["src/*.py", "./src/a.py"], ["src/a.py"]),
        (["!deep", "src/**/*.py"], ["src/a.py"]),
        (["src/", "!*.log", "!./src/.gitignore", "!src/deep/**"], ["src/a.py"]),
        (["build", "src/run.log"], ["build/out.py", "src/run.log"]),
        (["notes [1].md"], ["notes [1].md"]),
        ([".env", "src/deploy"], [".env", "src/deploy"]),
    ],
)
def test_patterns_choose_files_as_git_would(plan, patterns, expected):
    assert paths(plan(*patterns)) == expected


def test_secrets_are_left_out_with_a_notice(plan):
    planned = plan(".")
    assert "TOKEN=1" not in planned["prompt"]
    assert "PRIVATE KEY" not in planned["prompt"]
    assert ".env.example" in paths(planned)
    assert [notice.split()[2] for notice in planned["notices"]] == [".env:", "src/deploy:"]


@pytest.mark.parametrize("name", [".env~", ".env-prod", ".env copy", ".kube/config", "prod.tfvars"])
def test_copies_and_other_homes_of_secrets_are_left_out(plan, name):
    (file := Path("src", name)).parent.mkdir(exist_ok=True)
    file.write_text("TOKEN=1")
    assert "TOKEN=1" not in plan("src")["prompt"]


def test_an_exclusion_works_from_any_folder_and_an_idle_one_is_pointed_out(plan, monkeypatch):
    Path("docs/inner").mkdir(parents=True)
    monkeypatch.chdir("docs/inner")
    planned = plan("../../src/**/*.py", "!../../src/deep", "!src/a.py")
    assert [Path(path).name for path in paths(planned)] == ["a.py"]
    assert [notice.split()[0] for notice in planned["notices"]] == ["'!src/a.py'"]


def test_a_gitignore_line_that_git_skips_is_skipped(plan):
    Path("src/.gitignore").write_text("bin\\\ndeep\n")
    assert paths(plan("src/**/*.py")) == ["src/a.py"]


def test_a_vendor_in_the_settings_may_have_capitals_but_must_exist(plan):
    site = {"url": "http://localhost:1/"}
    assert plan(vendor="openwebui", sites={"OpenWebUI": site})["url"] == site["url"]
    with pytest.raises(UsageError, match="did you mean 'gemini'"):
        plan(vendor="gemini", sites={"gemni": site})


def test_two_models_for_one_question_are_refused(plan):
    with pytest.raises(UsageError, match="already names the model"):
        plan(vendor="chatgpt:pro", model="instant")


def test_a_link_to_a_secret_is_a_secret(plan):
    os.symlink("../.env", "src/settings.txt")
    assert "src/settings.txt" not in paths(plan("src"))


def test_small_text_is_inline_with_safe_fences(plan):
    assert plan("src/a.py", "notes [1].md")["prompt"] == (
        "Why?\n\nFile: src/a.py\n```py\na = 1\n```\n\nFile: notes [1].md\n`````md\n````\ninner\n````\n`````"
    )


def test_large_text_is_one_upload_and_other_files_go_as_they_are(plan):
    for folder in ("src", "src/deep"):
        with open(f"{folder}/x.png", "wb") as file:
            file.write(b"\x89PNG\0")
    planned = plan("src", limits={"inline_chars": 10})
    assert [upload["name"] for upload in planned["uploads"]] == ["files.txt", "x.png", "2-x.png"]
    assert "b = 2" in planned["bundle"]
    assert "b = 2" not in planned["prompt"]


@pytest.mark.parametrize(
    ("patterns", "limits", "message"),
    [
        (["missing.py"], {}, "matches no file"),
        (["*.rs"], {}, "matches no file"),
        ([""], {}, "matches no file"),
        (["src/a.py", "!*.py"], {}, "leave no file"),
        ([".e*v"], {}, "looks like a secret"),
        (["src"], {"files": 2}, "limits.files"),
        (["src/a.py"], {"file_bytes": 3}, "limits.file_bytes"),
        (["src"], {"total_bytes": 20}, "limits.total_bytes"),
        (["/dev/zero"], {"file_bytes": 1000}, "limits.file_bytes"),
    ],
)
def test_bad_files_are_refused_with_the_cause(plan, patterns, limits, message):
    with pytest.raises(UsageError, match=message):
        plan(*patterns, limits=limits)


@pytest.mark.parametrize(
    ("options", "minutes"),
    [
        ({}, 20),
        ({"vendor": "grok"}, 10),
        ({"vendor": "chatgpt:pro"}, 90),
        ({"effort": "Pro"}, 90),
        ({"vendor": "grok", "model": "Heavy"}, 60),
        ({"vendor": "gemini", "model": "Deep Think"}, 60),
        ({"model": "pro", "timeout": "1h5m"}, 65),
    ],
)
def test_the_model_sets_the_default_deadline(plan, options, minutes):
    assert plan(**options)["timeout"] == 60 * minutes
