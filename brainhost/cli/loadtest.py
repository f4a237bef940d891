"""`brainhost loadtest`."""

from brainhost.cli.failure import Failure


def loadtest() -> None:
    raise Failure("loadtest is not built yet")
