"""`brainhost replay`."""

from brainhost.cli.failure import Failure


def replay() -> None:
    raise Failure("replay is not built yet")
