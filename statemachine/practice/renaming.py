"""Reads the names in the `renamed` option. page/renaming.js chooses the new ones."""

import re

_ATTRIBUTE = re.compile(r"""\[?([a-z][\w-]*)(?:([$^*]?=)(["']?)(.+?)\3)?\]?""")
# The browser itself acts on these, so the page would not work or look as before.
_NEEDED = {"class", "id", "style", "href", "src", "type", "contenteditable", "hidden", "inert", "disabled"}
_NEEDED |= {"tabindex", "accept", "multiple", "download", "d", "viewBox"}


def rule(name: str) -> dict[str, str | None]:
    """An attribute (None for any), and the piece of its value to rename. With no piece, the name itself."""
    attribute: str | None
    if re.fullmatch(r"[.#][^\s.#\[]+", name):
        attribute, operator, piece = "class" if name[0] == "." else "id", "=", name[1:]
    elif re.fullmatch(r":[\w-]+|[\w-]+[:-]", name):
        attribute, operator, piece = None, "=", name
    elif found := _ATTRIBUTE.fullmatch(name):
        attribute, operator, piece = found[1], found[2], found[4]
        harmless = piece and (attribute in ("class", "id") or (attribute, piece) == ("type", "submit"))
        if attribute in _NEEDED and not harmless:
            raise ValueError(f"Cannot rename {name!r}: the page would stop working")
    else:
        raise ValueError(f"Cannot rename {name!r}; write name, name=value, .class, #id, :suffix or prefix-")
    if operator == "=":
        operator = "$=" if piece.startswith(":") else "^=" if piece.endswith((":", "-")) else "="
    return {"attribute": attribute, "operator": operator, "piece": piece}
