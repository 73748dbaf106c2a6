"""The shipped state chart."""

from functools import cache
from importlib.resources import files

from ..core.chart import Chart
from .document import read


@cache
def load_chart() -> Chart:
    return Chart.parse(read(files("lastword.config") / "session.yaml", shipped=True).data)
