"""What looks like a secret: a file by its name, a private key, or a diff of such a file."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NAMES = """
    .env .env[!a-z]* *.env .envrc !*.example !*.sample !*.template *.pem *.key *.p12 *.pfx *.ppk *.jks
    *.kdbx id_rsa* id_dsa* id_ecdsa* id_ed25519* !*.pub .netrc _netrc .npmrc .pypirc .pgpass .htpasswd
    .git-credentials credentials credentials.json secrets.json secrets.yaml secrets.yml secrets.toml *.tfstate
    *.tfvars *.keystore
"""
_PLACES = {(".kube", "config"), (".docker", "config.json")}
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[A-Za-z0-9+/:,-]{8}")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_DIFF_HEADER = re.compile(r'^--- "?([^\t\n"]++).*\n\+\+\+ "?([^\t\n"]+)', re.MULTILINE)


def named_as_secret(path: PurePath) -> bool:
    return _names().match_file(path.name.lower()) or path.parts[-2:] in _PLACES


def holds_private_key(content: bytes) -> bool:
    return bool(_PRIVATE_KEY.search(content))


def secrets_in_diff(text: str) -> Iterator[str]:
    for pair in _DIFF_HEADER.findall(_COLOUR.sub("", text)):
        if name := next((name for name in pair if named_as_secret(PurePath(name))), None):
            yield re.sub("^[ab]/", "", name)


@cache
def _names() -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # Slow to import.

    return GitIgnoreSpec.from_lines(_NAMES.split())
