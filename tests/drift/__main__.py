"""The drift run: each skin with each hook of its vendor file renamed in the page, and then all of them.

    make drift ARGS="[--seed N] [--only PATTERN]"

docs/learn.md has the method.
"""

import argparse
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drift.trial import trials
from helpers.harness import HOSTED, scratch_home

OUTCOMES = ("whole answers", "named failures", "broken answers refused", "wrong results")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="searched in each trial's skin and hook")
    parser.add_argument("--at-once", type=int, default=5, help="sessions in flight")
    options = parser.parse_args()

    folder, began = Path(tempfile.mkdtemp(prefix="lastword-drift-")), time.monotonic()
    counts, seconds, mended = Counter(), [], 0
    with scratch_home(folder / "home") as home, ThreadPoolExecutor(options.at_once) as pool:
        home.vendors.mkdir()
        every = (trial for skin in HOSTED for trial in trials(home, skin, options.seed))
        chosen = [trial for trial in every if re.search(options.only, f"{trial.skin} {trial.hook}")]
        ends = pool.map(lambda number: chosen[number].run(home, f"copy-{number}"), range(len(chosen)))
        for trial, sessions in zip(chosen, ends, strict=True):
            for session, outcome in sessions:
                counts[outcome] += 1
                mended += "layout-drift" in session.warnings
                seconds.append(session.ended_at - session.created_at)
                said = " ".join(filter(None, [session.reason, *session.warnings, session.detail]))
                print(
                    f"{session.id} {trial.skin} {trial.hook}: {outcome}, {seconds[-1]:.0f} s {said}",
                    flush=True,
                )
                if outcome in ("named failures", "wrong results"):
                    print(f"    {trial.page}\n    {session.answer!r}", flush=True)

    print(f"seed {options.seed}: {counts.total()} sessions in {time.monotonic() - began:.0f} s")
    print(f"{mended} were mended; seconds: median {statistics.median(seconds):.0f}, most {max(seconds):.0f}")
    for name in OUTCOMES:
        print(f"{counts[name]:5}  {name}")
    if counts["wrong results"] or counts["named failures"] > 0.01 * counts["whole answers"]:
        sys.exit(f"The home is kept: LASTWORD_HOME={home.path} lastword show ID")
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
