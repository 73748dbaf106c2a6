"""Why a site could not be learnt."""

from ..errors import LastwordError


class NotLearnt(LastwordError):
    """Nothing was installed. The exit code says whether a prompt was sent, or a person is needed."""

    def __init__(self, kind: str, more: str, exit_code: int) -> None:
        """`kind` goes into bug reports, so anything from the page or its address belongs in `more`."""
        super().__init__(f"nothing was installed: {kind}{more}")
        self.kind, self.exit_code = kind, exit_code
