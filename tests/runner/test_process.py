"""The runner's life: frozen, crashed, sandboxed or in the foreground."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from helpers import faults
from helpers.harness import PATIENCE, cli, eventually
from helpers.midway import GATED, WHOLE, command, finishes, hear_ctrl_c, held, submit
from helpers.namespaces import unshare

import lastword
from lastword.practice import scratch
from lastword.store import Store


def freeze(home):
    """Stops the runner, and ages its heartbeat so that the test need not wait."""
    (runner := scratch.runner_process(home)).suspend()
    eventually(lambda: runner.status() == psutil.STATUS_STOPPED)
    os.utime(home.runner_pid, (time.time() - 100,) * 2)
    return runner


def test_a_frozen_runner_is_replaced_and_the_answer_arrives(home, practice):
    site = practice()
    name = held(submit(site))
    frozen = freeze(home)
    assert finishes(site, name)
    assert not faults.alive(frozen)


@pytest.mark.slow
def test_doctor_tells_of_a_frozen_runner_and_stop_gets_past_it(home, practice):
    name = held(submit(practice()))
    freeze(home)
    checks = {check["name"]: check for check in json.loads(cli("doctor", "--json").stdout)}
    assert not checks["runner"]["ok"]
    assert "frozen" in checks["runner"]["detail"]
    assert lastword.stop(name).state == "cancelled"


@pytest.mark.slow
@pytest.mark.parametrize("fault", [faults.crash_runner, freeze])
def test_a_runner_comes_back_with_nobody_waiting(home, practice, fault):
    site = practice()
    name = held(submit(site))
    fault(home)
    site.release("go")
    with Store(home) as store:  # Unlike a command, it starts no runner.
        assert eventually(lambda: store.get(name).answer) == WHOLE


@pytest.mark.slow
def test_a_crash_is_recorded_and_status_says_when_there_are_many(home, practice):
    site = practice()
    name = held(submit(site))
    home.runner_crashes.write_text(f"{time.time():.0f}\n" * 2)
    assert cli("status").stderr == ""
    faults.crash_runner(home)
    eventually(lambda: len(home.runner_crashes.read_text().split()) == 3)
    assert "keeps crashing (3 times" in cli("status").stderr
    home.runner_crashes.unlink()
    finishes(site, name)


@pytest.mark.slow
def test_the_watchdog_ends_with_an_idle_runner_and_with_a_scratch_home(own_home, practice):
    site = practice()
    scratch.prepare(own_home, {"limits": {"idle": 0}})
    lastword.ask("Hello", url=site.url)
    eventually(lambda: not faults.processes_of(own_home), "the end of every process")
    held(submit(site))
    own_home.runner_crashes.write_text(f"{time.time():.0f}\n" * 9)  # The watchdog will pause for a minute.
    faults.crash_runner(own_home)
    scratch.shut_down(own_home)
    eventually(lambda: not faults.processes_of(own_home), "the end of every process", patience=20)


@pytest.mark.slow
def test_a_sandbox_is_noticed_and_a_foreground_runner_outlasts_it(own_home, practice):
    site = practice()

    def send_in_a_sandbox():
        words = [*unshare("--pid", "--fork", "--mount-proc"), sys.executable, "-m", "lastword", "send"]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": PATIENCE}
        return subprocess.run([*words, "--url", site.url, "Hello"], check=True, **options)

    first = send_in_a_sandbox()
    assert "lastword runner" in first.stderr
    with command("runner", preexec_fn=hear_ctrl_c) as runner:
        try:
            assert "ready" in runner.stderr.readline()
            assert cli("runner").returncode == 2
            site.script(GATED)
            second = send_in_a_sandbox()
            assert "sandbox" not in second.stderr
            site.release("go")
            with Store(own_home) as store:
                assert eventually(lambda: store.get(second.stdout.strip()).answer) == WHOLE
        finally:
            runner.send_signal(signal.SIGINT)
        assert runner.wait(PATIENCE) == 130
        assert "Traceback" not in runner.stderr.read()


@pytest.mark.slow
def test_the_foreground_runner_takes_over_and_stays_when_idle(own_home, practice):
    site = practice()
    scratch.prepare(own_home, {"limits": {"idle": 0}})
    name = held(submit(site))
    with command("runner") as runner:
        try:
            assert "ready" in runner.stderr.readline()
            finishes(site, name)
            eventually(lambda: not faults.processes_of(own_home), "the end of the browser and the watchdog")
            assert lastword.ask("Again", url=practice().url).answer == "You asked: Again"
            assert scratch.runner_process(own_home).pid == runner.pid
        finally:
            runner.terminate()


@pytest.mark.slow
def test_quit_refuses_while_a_session_runs_and_force_loses_no_answer(own_home, practice):
    site = practice()
    name = held(submit(site))
    refused = cli("quit")
    assert (refused.returncode, name in refused.stderr) == (2, True)
    assert cli("quit", "--force").returncode == 0
    eventually(lambda: not faults.processes_of(own_home), "the end of every process", patience=10)
    finishes(site, name)
    assert cli("quit").stderr == "ended the runner and the browser\n"
    eventually(lambda: not faults.processes_of(own_home), "the end of every process", patience=10)


@pytest.mark.slow
def test_quit_ends_a_frozen_runner_and_a_foreground_one(own_home, practice):
    lastword.ask("Hello", url=practice().url)
    freeze(own_home)
    lastword.quit()
    eventually(lambda: not faults.processes_of(own_home), "the end of every process", patience=10)
    with command("runner") as runner:
        assert "ready" in runner.stderr.readline()
        lastword.quit()
        assert runner.wait(PATIENCE) == 0
