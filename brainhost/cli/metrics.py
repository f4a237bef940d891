"""`serve --metrics`."""

import errno
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

from brainhost.cli.failure import Failure
from brainhost.host.sessions import Sessions

Port = Annotated[
    int | None,
    typer.Option(
        "--metrics",
        metavar="PORT",
        min=0,
        max=2**16 - 1,
        help="Serve Prometheus metrics on this port, at the address of --bind. 0 is any free one.",
    ),
]

log = logging.getLogger(__name__)


@contextmanager
def serving(port: int | None, endpoint: str, sessions: Sessions) -> Iterator[None]:
    """`endpoint` is the one that the games' socket is bound to."""
    with ExitStack() as stack:
        if port is not None:
            from brainhost.host.metrics import Metrics
            from brainhost.host.metrics_server import listening

            is_tcp = endpoint.startswith("tcp://")
            address = endpoint.removeprefix("tcp://").rpartition(":")[0] if is_tcp else "127.0.0.1"
            sessions.report_to(metrics := Metrics())
            try:
                port = stack.enter_context(listening(address.strip("[]"), port, metrics))
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    cause = "it is in use; stop the other program, or pick another port with --metrics"
                else:
                    cause = str(error.strerror)
                raise Failure(f"cannot serve metrics on {address}:{port}: {cause}") from None
            log.info("metrics are at http://%s:%d/metrics", address, port)
        yield
