"""The practice site: scripted chat pages for the demo, the tests and the benchmarks."""

from .conversation import Send
from .scenario import Scenario
from .site import PracticeSite
from .skins import SKINS

__all__ = ["SKINS", "PracticeSite", "Scenario", "Send"]
