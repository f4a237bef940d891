"""The HTTP server that Prometheus scrapes."""

import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import CollectorRegistry, MetricsHandler
from prometheus_client.registry import Collector

_STOPS_WITHIN = 0.2


class _Handler(MetricsHandler):
    timeout = 10  # or a peer that sends nothing would keep its thread


class _Server(ThreadingTCPServer):
    """Not the library's own, which looks its name up in DNS, and on Windows shares a port that is in use."""

    allow_reuse_address = sys.platform != "win32"
    daemon_threads = True

    def __init__(self, address: str, port: int, registry: CollectorRegistry) -> None:
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        super().__init__((address, port), _Handler.factory(registry))

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a scraper that gave up is no fault
            super().handle_error(request, client_address)


@contextmanager
def listening(address: str, port: int, collector: Collector) -> Iterator[int]:
    """Gives the port that it took. Raises OSError."""
    (registry := CollectorRegistry()).register(collector)
    with _Server(address, port, registry) as server:
        threading.Thread(
            target=server.serve_forever, args=[_STOPS_WITHIN], name="metrics", daemon=True
        ).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
