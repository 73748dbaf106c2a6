"""Vendor data as YAML that a person would write: short, quoted and commented."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

Comments = dict[tuple[str, ...], str]  # By the path of the key that each stands above.
_WIDTH = 110


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None if re.fullmatch(r"[a-z][a-z_ -]*", text) else "'" if text.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def render(data: dict[str, Any], heading: Sequence[str], comments: Comments) -> str:
    return "\n".join([*(f"# {line}" for line in heading), *_lines(data, (), comments)]) + "\n"


def inline(value: Any) -> str:
    text = yaml.dump(
        [value],
        Dumper=_Dumper,
        default_flow_style=True,
        width=sys.maxsize,
        allow_unicode=True,
        sort_keys=False,
    )
    return text.strip()[1:-1]


def _lines(data: dict[str, Any], path: tuple[str, ...], comments: Comments) -> Iterator[str]:
    indent = "  " * len(path)
    for key, value in data.items():
        if comment := comments.get((*path, key)):
            yield f"{indent}# {comment}"
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        start = f"{indent}{inline(key)}:"
        line = f"{start} {inline(value)}"
        small = isinstance(value, dict) and ({"selector", "attribute", "date"} & set(value) or not value)
        if isinstance(value, dict) and not (small and len(line) <= _WIDTH):
            yield start
            yield from _lines(value, (*path, key), comments)
        elif isinstance(value, list) and len(line) > _WIDTH:
            yield start
            yield from (f"{indent}  - {inline(item)}" for item in value)
        else:
            yield line
