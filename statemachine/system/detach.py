"""Starting a process that outlives its parent and the terminal."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from .sandbox import IN_JOB


def detach(
    command: Sequence[str], log: Path, env: Mapping[str, str] | None = None, stdin: int = subprocess.DEVNULL
) -> subprocess.Popen[bytes]:
    with open(log, "ab", opener=partial(os.open, mode=0o600)) as output:

        def start(env: Mapping[str, str] | None, flags: int) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                command,
                stdin=stdin,
                stdout=output,
                stderr=output,
                cwd=log.parent,
                env=env,
                start_new_session=True,
                creationflags=flags,
            )

        if sys.platform != "win32":
            return start(env, 0)
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return start(env, flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The job object that we run in does not allow it.
            return start({**(env or os.environ), IN_JOB: "1"}, flags)
