"""The chart as Mermaid, DOT, SVG or a Markdown table."""

import subprocess
from collections.abc import Sequence
from html import escape
from inspect import getdoc
from typing import Literal

from ..core.chart import Chart
from ..core.guards import GUARDS
from ..errors import LastwordError
from ..session import Event
from ..text import one_line
from .graph import Graph, graph

_INK, _FAINT, _LIT = "#1f2328", "#6e7781", "#bc4c00"
_FILLS = {"state": "#ddf4ff", "final": "#eaeef2", "sources": "#ffffff", "lit": "#ffd8b5"}
_DOT_SECONDS = 60


def draw(
    chart: Chart,
    format: Literal["mermaid", "dot", "svg"],
    *,
    overview: bool = False,
    path: Sequence[Event] = (),
) -> str:
    """`overview` keeps the seven core states. `path` is a session's events, whose way is lit."""
    drawn = graph(chart, overview=overview, path=path)
    if format == "mermaid":
        return _mermaid(drawn)
    return _dot(drawn) if format == "dot" else _svg(_dot(drawn))


def transition_table(chart: Chart) -> str:
    lines = [
        "# States, transitions and guards",
        "",
        "Generated from `config/session.yaml` and the guards' docstrings; do not edit.",
        "",
        "## States",
        "",
        "| State | Final | Meaning |",
        "|---|---|---|",
        *(f"| `{state.name}` | {'yes' if state.final else ''} | {state.meaning} |" for state in chart.states),
        "",
        "## Transitions",
        "",
        "The first row that passes wins. The trigger is one read of the page unless a row names a command.",
        "",
        "| # | From | To | When | Then |",
        "|---|---|---|---|---|",
    ]
    for number, row in enumerate(chart.rows, 1):
        tests = [f"The command `{row.trigger}`"] * (row.trigger != "read")
        tests += [f"`{name}`: {_meaning(name)}" for name in row.when]
        tests += [f"**not** `{name}`: {_meaning(name)}" for name in row.unless]
        then = [f"do `{row.do}`"] * bool(row.do) + [f"reason `{row.reason}`"] * bool(row.reason)
        sources, dest = (
            ", ".join(f"`{name}`" for name in row.source),
            f"`{row.dest}`" if row.dest else "stays",
        )
        lines.append(
            f"| {number} | {sources} | {dest} | {'<br>'.join(tests) or 'Always'} | {', '.join(then)} |"
        )
    return "\n".join(lines) + "\n"


def _meaning(guard: str) -> str:
    return " ".join((getdoc(GUARDS[guard]) or "").split()).replace("|", "\\|")


def _mermaid(drawn: Graph) -> str:
    shapes = {"state": '("{}")', "final": '[["{}"]]', "sources": '["{}"]'}
    lines = ['%%{init: {"flowchart": {"wrappingWidth": 400}}}%%', "flowchart TB"]
    for node in drawn.nodes:
        title = node.title if node.kind == "sources" else f"<b>{node.title}</b>"
        shape = shapes[node.kind].format("<br>".join([title, *node.lines]))
        lines.append(f"    {node.id}{shape}:::{node.kind}")
    for edge in drawn.edges:
        arrow = "==>" if edge.main else "-->"
        lines.append(f'    {edge.source} {arrow}|"{"<br>".join(edge.lines)}"| {edge.dest}')
    lines.append(f'    start((" ")) --> {drawn.initial}')
    # Mermaid cannot draw an arrow upwards on request. A hidden link puts a box below the first state.
    ends = {edge.source for edge in drawn.edges if edge.back}
    boxes = {node.id for node in drawn.nodes if node.kind == "sources"}
    lines += [
        f"    {drawn.initial} ~~~ {e.source}" for e in drawn.edges if e.source in boxes and e.dest in ends
    ]
    for kind, fill in _FILLS.items():
        border = {"sources": f"{_FAINT},stroke-dasharray:4 3", "lit": _LIT}.get(kind, _INK)
        lines.append(f"    classDef {kind} fill:{fill},color:{_INK},stroke:{border}")
    if lit := [node.id for node in drawn.nodes if node.lit]:
        lines.append(f"    class {','.join(lit)} lit")
    if taken := [str(number) for number, edge in enumerate(drawn.edges) if edge.lit]:
        lines.append(f"    linkStyle {','.join(taken)} stroke:{_LIT},stroke-width:4px")
    return "\n".join(lines) + "\n"


def _dot(drawn: Graph) -> str:
    font = 'fontname="Helvetica,Arial,sans-serif"'
    lines = [
        "digraph session {",
        "  graph [nodesep=0.3, ranksep=0.3, pad=0.2]",
        f'  node [{font}, fontsize=11, shape=box, style="rounded,filled", margin="0.15,0.08"]',
        f'  edge [{font}, fontsize=11, color="{_FAINT}", arrowsize=0.8]',
    ]
    for node in drawn.nodes:
        title = node.title if node.kind == "sources" else f'<font point-size="15"><b>{node.title}</b></font>'
        looks = [f"label=<{'<br/>'.join([title, *map(escape, node.lines)])}>"]
        looks += [f'fillcolor="{_FILLS["lit" if node.lit else node.kind]}"']
        looks += ["peripheries=2"] * (node.kind == "final")
        looks += [f'style="dashed,filled", color="{_FAINT}"'] * (node.kind == "sources")
        looks += ["group=main"] * any(
            each.main and node.id in (each.source, each.dest) for each in drawn.edges
        )
        lines.append(f"  {node.id} [{', '.join(looks)}]")
    for edge in drawn.edges:
        looks = ['label="{}"'.format("".join(f"  {line} \\l" for line in edge.lines))]
        looks += ["weight=20"] * edge.main
        if edge.lit:
            looks += [f'color="{_LIT}", fontcolor="{_LIT}", penwidth=2.5']
        elif edge.main:
            looks += [f'color="{_INK}", penwidth=2']
        top, bottom = (edge.dest, edge.source) if edge.back else (edge.source, edge.dest)
        lines.append(f"  {top} -> {bottom} [{', '.join(looks + ['dir=back'] * edge.back)}]")
    lines += ["  start [shape=point, width=0.15, group=main]", f"  start -> {drawn.initial}"]
    return "\n".join([*lines, "}"]) + "\n"


def _svg(source: str) -> str:
    try:
        done = subprocess.run(
            ["dot", "-Tsvg"], input=source, capture_output=True, encoding="utf-8", timeout=_DOT_SECONDS
        )
    except FileNotFoundError as error:
        raise LastwordError(
            "SVG needs Graphviz's `dot`; install it (`apt install graphviz`, `brew install graphviz`"
            " or `winget install graphviz`), or ask for mermaid or dot instead"
        ) from error
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LastwordError(f"cannot run Graphviz's `dot`: {error}; reinstall Graphviz") from error
    if done.returncode:
        raise LastwordError(f"Graphviz's `dot` failed: {one_line(done.stderr, 300)}; reinstall Graphviz")
    return done.stdout
