"""A simulated site, tab and clock, and the runner's loop over them. The site knows the true answer."""

import json
from dataclasses import dataclass, replace

from helpers.plain_session import CHART, PACE, RULES

from lastword.core.formats import dump, load_memory, load_observation
from lastword.core.machine import Machine
from lastword.core.memory import Deadline, Memory
from lastword.core.pacing import next_read

TRUE_ANSWER = "the whole answer"

# What the turn shows in each phase, and the longest that the design promises to wait through it.
PHASES = {
    "think": ({"signs": ("stop",)}, 90),
    "placeholder": ({"chars": 8, "placeholder": "yields"}, 45),
    "stream": ({"chars": 50, "signs": ("stop",)}, 20),
    "stream with no sign": ({"chars": 50}, 5),
    "preamble": ({"chars": 50}, 29),
    "early marker": ({"chars": 50, "finished": True}, 1.9),
}
WHOLE = {"chars": 50, "digest": TRUE_ANSWER}
ENDINGS = {
    "marker": WHOLE | {"finished": True},
    "confirmed": WHOLE | {"finished": True, "confirmed": True},
    "no marker": WHOLE,
    "stuck sign": WHOLE | {"finished": True, "signs": ("stop",)},
    "error": {"chars": 50, "digest": "half", "finished": True, "error": "site-error"},
    "canned error": {"chars": 9, "digest": "sorry", "finished": True, "flaw": "site-error"},
    "never": {"chars": 50, "digest": "half", "signs": ("stop",)},
}
FAULTS = ("close", "reload", "wander", "freeze", "unmount", "wall", "kill browser", "kill runner")
FAULTS += ("sleep", "set the clock back")


@dataclass(frozen=True)
class Story:
    phases: list[tuple[str, float]]  # each with a fraction of its longest time
    ending: str
    faults: list[tuple[float, str, float]]  # seconds since the fault before, kind, how long it lasts
    timeout: float
    continues: bool
    shows_request: bool
    commit_after: float
    id_after: float
    mount_after: float
    read_takes: float


class World:
    def __init__(self, story):
        self.story, self.now, self.skew = story, 0.0, 0.0
        self.faults, self.last_fault, self.until = list(story.faults), 0.0, {}
        self.clicks, self.clicked_at, self.cut_at = 0, None, None
        self.loads, self.loaded_at, self.sent_from = 0, 0.0, None
        self.tab, self.stale_at, self.address = None, None, None
        self.lost_answer = False  # the tab went before its address was known
        self.rules = replace(RULES, continues=story.continues)
        self.machine = Machine(CHART, self.rules, Memory(Deadline(story.timeout)))

    def run(self):
        """Yield each step until the session ends."""
        action = None
        while self.machine.state not in CHART.finals:
            self.now += self.story.read_takes
            page = self._page()
            self.address = self.address or (page.get("conversation") if page.get("anchored") else None)
            page |= {"reopenable": bool(self.address), "captured": action == "capture" and "chars" in page}
            step = self.machine.observe(load_observation({"at": self.now + self.skew, **page}))
            yield step
            action = step.action
            self.now += next_read(step, PACE)
            fault = self._due_fault()
            if fault and fault[0] == "kill runner":  # After the step was stored, and before its action.
                action = None
            self._do(action)
            if fault:
                self._suffer(*fault)

    def _due_fault(self):
        if self.faults and self.now >= self.last_fault + self.faults[0][0]:
            self.last_fault = self.now
            return self.faults.pop(0)[1:]
        return None

    def _do(self, action):
        if action in ("open", "reopen"):
            self._load("new" if action == "open" else "ours")
        elif action == "compose" and self.tab == "new":
            self.tab = "drafted"
        elif action == "click":
            self.clicks += 1
            self.tab, self.clicked_at, self.sent_from = "ours", self.now, self.loads

    def _load(self, tab):
        if self.clicks and not self.address:
            self.lost_answer = True
        if self.clicks and self.cut_at is None and not self.story.continues:
            self.cut_at = self.now
        self.tab, self.stale_at, self.loads, self.loaded_at = tab, None, self.loads + 1, self.now
        self.until.pop("freeze", None)
        self.until.pop("unmount", None)

    def _suffer(self, kind, lasts):
        if kind in ("close", "kill browser"):
            self._load(None)
        elif kind == "wander" and self.tab:
            self._load("other")
        elif kind == "reload" and self.tab:
            self._load({"drafted": "new", "ours": self.address and "ours"}.get(self.tab, self.tab) or "new")
        elif kind == "kill runner":
            stored = load_memory(json.loads(json.dumps(dump(self.machine.memory))))
            self.machine = Machine(CHART, self.rules, stored, self.machine.state)
            self.now += lasts
        elif kind == "sleep":  # The page's stream dies, and the page stays as it was.
            if self.address and self.story.continues and self.stale_at is None:
                self.stale_at = self.now
            self.now += RULES.patience.sleep + lasts * 20
        elif kind == "set the clock back":
            self.skew -= RULES.patience.read_gap + lasts
        self.until[kind] = self.now + lasts

    def _lasting(self, kind):
        return self.now < self.until.get(kind, 0)

    def _page(self):
        if self._lasting("kill browser"):
            return {"page": "no-browser"}
        if self.tab is None:
            return {"page": "lost"}
        if self._lasting("freeze"):
            return {"page": "unreadable"}
        page = {"document": str(self.loads)}
        if self.now < self.loaded_at + self.story.mount_after:
            return page | {"page": "loading"}
        if self._lasting("wall"):
            return page | {"page": "unknown", "wall": "challenge"}
        if self.tab == "other":
            # The same prompt was once sent there. Only a known id can tell the two chats apart.
            theirs = {"anchored": bool(self.address), "chars": 9, "digest": "theirs", "finished": True}
            return page | theirs | {"conversation": "other", "composer": True, "draft": not self.clicks}
        if self.tab != "ours":
            return page | {"composer": True, "draft": self.tab == "drafted"}
        age = self.now - self.clicked_at - self.story.commit_after
        page["conversation"] = "ours" if age >= self.story.id_after else None
        return page if age < 0 or self._lasting("unmount") else page | {"anchored": True} | self._turn()

    def _turn(self):
        moment = min(each for each in (self.now, self.cut_at, self.stale_at) if each is not None)
        age = moment - self.clicked_at - self.story.commit_after
        turn, request = ENDINGS[self.story.ending], "open" if self.story.ending == "never" else "ended"
        for number, (phase, fraction) in enumerate(self.story.phases):
            shown, longest = PHASES[phase]
            if age < longest * fraction:
                turn, request = shown | {"digest": f"{number} {age if 'stream' in phase else ''}"}, "open"
                break
            age -= longest * fraction
        if self.loads == self.sent_from:
            return turn | {"request": request if self.story.shows_request else None}
        if self.cut_at is not None:  # What was saved of a cut answer looks finished.
            return turn | {"signs": (), "finished": True, "placeholder": None}
        return turn | {"signs": ()} if turn is ENDINGS["stuck sign"] else turn
