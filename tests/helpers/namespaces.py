"""Linux namespaces of a test's own: an agent's sandbox, or a small disk."""

import shutil
import subprocess

import pytest


def unshare(*options):
    """The start of a command line that runs in new namespaces. Skips the test where there are none."""
    prefix = ["unshare", "--user", "--map-root-user", *options]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs unshare")
    return prefix
