"""The shared exam, for the vendors that have a practice skin. `tests/apps` runs it for the others."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest
from helpers.exam import ADDRESSES, ID, QUESTIONS
from helpers.harness import HOSTED, every_skin, reaches
from helpers.midway import WHOLE, submit

import lastword
from lastword.home import Home
from lastword.schema.catalog import load_vendor, vendor_files


class Skin:
    def __init__(self, site):
        self.site, self.vendor, self.url = site, HOSTED[site.skin], site.url

    @property
    def sends(self):
        return len(self.site.sends)

    def hold(self, prompt):
        return submit(self.site, prompt)

    def release(self):
        self.site.release("go")
        return WHOLE

    def fail(self, prompt):
        self.site.script("error")
        return lastword.submit(prompt, vendor=self.vendor, url=self.url).id

    def guest(self):
        self.site.configure(signed_out=True)
        return nullcontext(self.url)


def test_every_shipped_vendor_sits_the_exam(tmp_path):
    apps = (Path(__file__).parents[1] / "apps").glob("test_*.py")
    real = {file.stem.removeprefix("test_") for file in apps if "QUESTIONS" in file.read_text("utf-8")}
    assert set(vendor_files(Home(tmp_path))) == set(ADDRESSES) == real | set(HOSTED.values())


@pytest.mark.parametrize("name", ADDRESSES)
def test_a_conversation_is_known_by_its_id_alone(tmp_path, name):
    vendor, (same, none) = load_vendor(Home(tmp_path), name), ADDRESSES[name]
    (found,) = set(map(vendor.conversation_id, same))
    assert ID.startswith(found)
    assert all(map(vendor.accepts, same))
    assert [path for path in none if vendor.conversation_id(f"https://example.com{path}")] == []
    for host in vendor.hosts:
        assert not any(map(vendor.accepts, [f"https://{host}.example.com/", f"https://{host}@example.com/"]))


def abilities(layout):
    """What a layout can do and tell, without its selectors."""
    parts = {"leaves a wrong product": layout.composer.click_first, "uploads": layout.uploads}
    parts |= {"stops": layout.composer.stop, "copies": layout.markdown.copy_button}
    parts |= {"documents": layout.documents, **layout.modes, **dict(layout.picker), **layout.trouble}
    return {name for name, part in parts.items() if part}


@pytest.mark.parametrize("name", ADDRESSES)
def test_what_is_true_of_a_vendor_is_in_all_its_layouts(tmp_path, name):
    newest, *older = map(abilities, load_vendor(Home(tmp_path), name).layouts.values())
    assert older == [newest] * len(older)


@pytest.mark.slow
@pytest.mark.parametrize("skin", HOSTED)
def test_each_skin_leaves_work_and_names_a_reply_that_is_not_whole(home, practice, skin):
    sites = {"needs-continue": practice(skin, work_mode=True), "two-candidates": practice(skin)}
    sites["needs-continue"].script([{"say": "Half"}, {"continue": True}])
    sites["two-candidates"].script([{"candidates": ["One.", "Two."]}])
    names = [lastword.submit("Hello", vendor=HOSTED[skin], url=site.url).id for site in sites.values()]
    assert [reaches(name, "failed").reason for name in names] == list(sites)
    assert [send.work_mode for send in sites["needs-continue"].sends] == [False]


@every_skin
def test_the_exam(home, practice, skin):
    with ThreadPoolExecutor(len(QUESTIONS)) as pool:
        for sitting in [pool.submit(question, home, Skin(practice(skin))) for question in QUESTIONS]:
            sitting.result()
