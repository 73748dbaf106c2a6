"""`python -m lastword.client.revive HOME`: what the watchdog runs for a dead or silent runner."""

import sys
import time
from pathlib import Path

from ..errors import LastwordError
from ..home import Home
from ..store import Store
from .runner_health import last_beat
from .runner_watch import RunnerWatch


def revive(home: Home) -> None:
    """Waits as any command would, until there is a heartbeat or no work."""
    if not home.store.exists():
        return
    with Store(home) as store:
        runner, old = RunnerWatch(store), last_beat(home)
        while home.store.exists() and store.has_work() and last_beat(home) in (old, None):
            runner.check()
            time.sleep(0.1)


if __name__ == "__main__":
    try:
        revive(Home(Path(sys.argv[1])))
    except (LastwordError, OSError) as error:
        sys.exit(str(error))
