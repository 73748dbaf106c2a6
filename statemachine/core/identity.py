"""Which conversation an address names. Identity is the id, never the spelling of the URL."""

import re
from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit


def conversation_id(url: str, patterns: Sequence[str], provisional: Sequence[str] = ()) -> str | None:
    """The durable id. Patterns are searched in the path, query and fragment; group 1 is the id."""
    rest = after_host(url)
    if any(re.search(pattern, rest) for pattern in provisional):
        return None
    return next((found[1] for pattern in patterns if (found := re.search(pattern, rest))), None)


def after_host(url: str) -> str:
    return unquote(urlsplit(url)._replace(scheme="", netloc="").geturl())


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def is_loopback(url: str) -> bool:
    host = host_of(url)
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
