"""The real llama-server, with a real small model."""

import json
import re
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest
from apps.llamacpp import running
from apps.relay import relayed
from helpers.exam import PROMPT, QUESTIONS
from helpers.harness import reaches

import lastword

pytestmark = [pytest.mark.apps, pytest.mark.usefixtures("home")]


class Candidate:
    """The model is greedy, so the server's API gives the true answer. A pause is the server stopped."""

    vendor = "llamacpp"

    def __init__(self, url, folder):
        self.url, self.folder, port = url, folder, url.rpartition(":")[2]
        (self.server,) = [each for each in psutil.Process().children() if port in each.cmdline()]
        self._log = next(each.path for each in self.server.open_files() if each.path.endswith("server.log"))
        self._uncounted = 0
        self._uncounted = self.sends

    @property
    def sends(self):
        with open(self._log, encoding="utf-8") as log:
            return len(re.findall("processing task", log.read())) - self._uncounted

    def hold(self, prompt):
        body = {"messages": [{"role": "user", "content": prompt}]}
        request = Request(f"{self.url}/v1/chat/completions", json.dumps(body).encode())
        with build_opener(ProxyHandler({})).open(request) as reply:
            self.truth = json.load(reply)["choices"][0]["message"]["content"]
        self._uncounted += 1
        name = reaches(lastword.send(prompt, vendor=self.vendor, url=self.url).id, "streaming").id
        self.server.suspend()
        return name

    def release(self):
        self.server.resume()
        return self.truth.strip()

    def fail(self, prompt):
        """The prompt is longer than the model's context."""
        return lastword.submit(f"{prompt} " * 500, vendor=self.vendor, url=self.url).id

    def guest(self):
        return running(self.folder, "--api-key", "local-test-only")


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_exam(home, llamacpp, tmp_path, question):
    candidate = Candidate(llamacpp, tmp_path)
    try:
        question(home, candidate)
    finally:
        candidate.server.resume()


def test_a_file_and_a_follow_up_reach_the_model(llamacpp, tmp_path):
    (file := tmp_path / "note.txt").write_text("The capital of France is Paris.\n")
    first = lastword.ask("What is the capital of France?", vendor="llamacpp", url=llamacpp, files=[file])
    second = lastword.ask(PROMPT, follow_up=first.id)
    assert "Paris" in first.answer
    assert second.url == first.url
    assert second.answer != first.answer


def test_a_cut_connection_fails_by_name_with_the_text_so_far(llamacpp, tmp_path):
    candidate = Candidate(llamacpp, tmp_path)
    with relayed(llamacpp) as relay:
        candidate.url = relay.url
        name = candidate.hold(PROMPT)
        relay.reset()
        whole = candidate.release()
        session = reaches(name, "failed")
    assert session.reason in ("stream-broke", "site-error")
    assert session.partial and session.partial != whole


def test_an_answer_that_hits_the_length_limit_is_cut_short(llamacpp):
    name = lastword.submit("Write a very long story about a dragon.", vendor="llamacpp", url=llamacpp).id
    assert reaches(name, "failed").reason == "cut-short"
