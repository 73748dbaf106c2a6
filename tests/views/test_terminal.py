"""The live views on a real pseudo-terminal."""

import os
import re
import select
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from helpers.harness import eventually
from helpers.stored import put

from lastword.store import Store

termios = pytest.importorskip("termios")

TAKEN, GIVEN_BACK, CURSOR_HIDDEN, CURSOR_SHOWN = "\x1b[?1049h", "\x1b[?1049l", "\x1b[?25l", "\x1b[?25h"
COLOUR = re.compile(r"\x1b\[(\d+;)*[39][0-8](;\d+)*m")
CODES = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]")
# Makes stdin the controlling terminal, so that Ctrl-C and a hang-up are real. A background job
# inherits SIGINT as ignored.
LAUNCH = """
import os, signal
os.login_tty(os.dup(0))
signal.signal(signal.SIGINT, signal.default_int_handler)
from lastword.cli import main
main()
"""


class Terminal:
    def __init__(self, *args, **variables):
        self.near, self.far = os.openpty()
        self.resize(80, 24)
        self.mode, self._output = termios.tcgetattr(self.far), b""
        styling = ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "COLUMNS", "LINES")
        kept = {name: value for name, value in os.environ.items() if name not in styling}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.far)
        self.child = subprocess.Popen(
            [sys.executable, "-c", LAUNCH, *args], env=kept | {"TERM": "xterm"} | variables, **streams
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.wait()
        os.close(self.near)
        os.close(self.far)

    @property
    def output(self):
        while select.select([self.near], [], [], 0)[0]:
            self._output += os.read(self.near, 65536)
        return self._output.decode(errors="replace")

    def frame(self, containing=""):
        """The lines of the latest whole frame, once it has that text."""

        def whole():
            frames = [CODES.sub("", each) for each in self.output.split("\x1b[H")]
            last = next((each for each in reversed(frames) if "q quit" in each or "q back" in each), "")
            return containing in last and last

        return eventually(whole, repr(containing)).split("\r\n")

    def resize(self, width, height):
        termios.tcsetwinsize(self.far, (height, width))

    def type(self, keys):
        os.write(self.near, keys.encode())

    def wait(self):
        eventually(lambda: (self.output, self.child.poll())[1] is not None, "the exit")
        return self.child.returncode

    @property
    def restored(self):
        output = self.output
        screen_back = output.rfind(GIVEN_BACK) >= output.rfind(TAKEN)
        cursor_back = output.rfind(CURSOR_SHOWN) >= output.rfind(CURSOR_HIDDEN)
        return screen_back and cursor_back and termios.tcgetattr(self.far) == self.mode


@pytest.fixture
def terminal(own_home):
    with Store(own_home) as store:
        put(store, "older", answer="The whole answer.")
        put(store, "newer", "streaming", prompt="\x1b]0;title\x07")
    with ExitStack() as stack:
        yield lambda *args, **variables: stack.enter_context(Terminal(*args, **variables))


def test_status_takes_keys_and_follows_the_store_and_the_size(own_home, terminal):
    view = terminal("status")
    assert len(view.frame(">newer")) == 24
    assert COLOUR.search(view.output)
    assert "\x1b]" not in view.output
    view.type("\x1b[B\r")
    view.frame("older: answer")
    view.type("q")
    with Store(own_home) as store:
        put(store, "newest")
    view.frame("newest")
    view.resize(160, 50)
    lines = view.frame("─" * 100)
    assert (len(lines), max(map(len, lines))) == (50, 160)
    view.type("q")
    assert view.wait() == 0
    assert view.restored


@pytest.mark.parametrize(
    ("ending", "code"), [("\x03", 0), ("\x1c", 131), (signal.SIGTERM, 143), (signal.SIGHUP, 129)]
)
def test_the_terminal_is_restored_however_it_ends(terminal, ending, code):
    view = terminal("status")
    view.frame()
    assert not view.restored
    view.type(ending) if isinstance(ending, str) else view.child.send_signal(ending)
    assert view.wait() == code
    assert view.restored
    assert "Traceback" not in view.output


def test_an_error_is_told_after_the_terminal_is_restored(own_home, terminal):
    view = terminal("status")
    view.frame()
    with Store(own_home) as store:
        store.run("ALTER TABLE events RENAME TO damaged")
    assert view.wait() == 1
    assert view.restored
    assert "cannot use the store" in view.output.rpartition(GIVEN_BACK)[2]


def test_no_color_leaves_the_selection_and_the_state_marked(terminal):
    view = terminal("status", NO_COLOR="1")
    assert "[streaming]" in "".join(view.frame(">newer"))
    assert not COLOUR.search(view.output)


@pytest.mark.parametrize(("args", "variables"), [(["--once"], {}), ([], {"TERM": "dumb"})])
def test_status_prints_once_if_asked_or_if_the_terminal_is_dumb(terminal, args, variables):
    view = terminal("status", *args, **variables)
    assert view.wait() == 0, view.output
    lines = CODES.sub("", view.output).splitlines()
    assert [line.split()[0] for line in lines] == ["ID", "newer", "older"]
    assert max(map(len, lines)) <= 80


def test_waiting_for_several_shows_the_table_and_leaves_the_cursor(terminal):
    view = terminal("watch", "newer", "older")
    eventually(lambda: "WHY" in view.output and "stop button visible" in view.output)
    view.type("\x03")
    assert view.wait() == 130
    assert view.restored
