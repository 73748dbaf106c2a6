"""`python -m lastword.runner HOME`. Commands start it; it exits when idle."""

import asyncio
import gc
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
    gc.disable()  # Imports make no garbage.
    os.environ.setdefault("NODE_COMPILE_CACHE", str(home.path / "cache"))  # For Playwright's process.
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
            idle = asyncio.run(_supervise(store))
            home.runner_pid.unlink(missing_ok=True)
            lock.release()
            # A command that came during the shutdown found the lock taken, and started no runner.
            if not (idle and store.has_work()):
                return


async def _supervise(store: Store) -> bool:
    """The slow imports wait until the lock is ours."""
    from ..browser import node

    await node.start_early()
    from .supervisor import Supervisor

    gc.freeze()
    gc.enable()
    try:
        return await Supervisor(store).run()
    finally:
        await node.stop_unused()


if __name__ == "__main__":
    try:
        main(Home(Path(sys.argv[1])))
    except (LastwordError, OSError) as error:
        sys.exit(str(error))
