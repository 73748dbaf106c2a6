"""The asking shell's environment, for a session's notifications.

It may hold secrets. So it stays out of the database, in a file of its own that only the user can
read, with no more than the targets need, and only until they have been notified.
"""

import json
import os
from collections.abc import Mapping, Sequence
from functools import partial

from ..home import Home

_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")


def is_for_network(name: str) -> bool:
    return name.lower().endswith("_proxy") or name in _CERTIFICATES


def keep(home: Home, session: str, targets: Sequence[str]) -> None:
    if not targets:
        return
    whole = any(target.startswith("command:") for target in targets)
    needed = {name: value for name, value in os.environ.items() if whole or is_for_network(name)}
    home.folder(session).mkdir(parents=True, exist_ok=True)
    with open(home.environment(session), "w", opener=partial(os.open, mode=0o600)) as file:
        json.dump(needed, file)


def kept(home: Home, session: str) -> Mapping[str, str] | None:
    try:
        return dict(json.loads(home.environment(session).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def forget(home: Home, session: str) -> None:
    home.environment(session).unlink(missing_ok=True)
