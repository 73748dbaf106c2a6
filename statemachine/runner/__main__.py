"""`python -m lastword.runner HOME`. Commands start it; it exits when idle."""

import asyncio
import logging
import os
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import LastwordError
from ..home import Home
from ..store import Store
from ..version import VERSION


def main(home: Home) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    lock = FileLock(home.runner_lock)
    with Store(home) as store:
        while True:
            try:
                lock.acquire(timeout=1, poll_interval=0.01)  # A command may be testing it.
            except Timeout:
                return
            home.runner_pid.write_text(str(os.getpid()))
            with store.transaction(durable=False):
                store.share("runner", {"version": VERSION})
            from .supervisor import Supervisor  # Slow, so only once the lock is ours.

            idle = asyncio.run(Supervisor(store).run())
            home.runner_pid.unlink(missing_ok=True)
            lock.release()
            # A command that came during the shutdown found the lock taken, and started no runner.
            if not (idle and store.has_work()):
                return


if __name__ == "__main__":
    try:
        main(Home(Path(sys.argv[1])))
    except (LastwordError, OSError) as error:
        sys.exit(str(error))
