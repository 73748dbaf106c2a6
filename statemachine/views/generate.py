"""`python -m lastword.views.generate diagrams` writes the repository's diagrams from the chart."""

import sys
from pathlib import Path

from ..core.chart import Chart
from ..errors import LastwordError
from ..schema.chart_file import load_chart
from .diagram import draw, transition_table


def texts(chart: Chart) -> dict[str, str]:
    """The files that depend on the chart alone. An SVG also depends on Graphviz's version and fonts."""
    return {
        "session.mmd": draw(chart, "mermaid"),
        "overview.mmd": draw(chart, "mermaid", overview=True),
        "transitions.md": transition_table(chart),
    }


def generate(folder: Path) -> None:
    chart = load_chart()
    pictures = {"session.svg": draw(chart, "svg"), "overview.svg": draw(chart, "svg", overview=True)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (texts(chart) | pictures).items():
        (folder / name).write_text(content, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m lastword.views.generate FOLDER")
    try:
        generate(Path(sys.argv[1]))
    except (LastwordError, OSError) as error:
        sys.exit(str(error))
