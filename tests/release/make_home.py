"""Rewrites the fixture in this folder by running release 0.1.0: `python tests/release/make_home.py`.

It installs that commit in a temporary folder, and runs record.py there. It needs git, uv and a browser.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMMIT = "aafb2f5"
HERE = Path(__file__).resolve().parent


def main():
    with tempfile.TemporaryDirectory() as folder:
        checkout, python = Path(folder, "checkout"), Path(folder, "venv/bin/python")
        uv = [sys.executable, "-m", "uv", "--quiet"]
        kept = {name: os.environ[name] for name in ("PATH", "HOME", "LASTWORD_BROWSER") if name in os.environ}
        for command in (
            ["git", "clone", "--quiet", "--no-checkout", HERE.parents[1], checkout],
            ["git", "-C", checkout, "checkout", "--quiet", COMMIT],
            [*uv, "venv", "--python", sys.executable, python.parents[1]],
            [*uv, "pip", "install", "--python", python, "-r", checkout / "requirements.lock", checkout],
        ):
            subprocess.run(command, check=True)
        subprocess.run([python, HERE / "record.py", checkout], check=True, cwd=folder, env=kept)


if __name__ == "__main__":
    main()
