"""`python -m lastword.runner HOME`. Commands start it; it exits when idle."""

import sys
from pathlib import Path

from ..errors import LastwordError
from ..home import Home
from .process import run_in_background

if __name__ == "__main__":
    try:
        run_in_background(Home(Path(sys.argv[1])))
    except (LastwordError, OSError) as error:
        sys.exit(str(error))
