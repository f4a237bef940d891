"""Plain TCP servers on loopback, for what ZeroMQ would never do."""

import contextlib
import select
import socket
import threading
import time


@contextlib.contextmanager
def serving(talk):
    """Call `talk(connection, stopping)` on a thread, for each client in turn. Yields the endpoint."""
    stopping = threading.Event()

    def accept(server):
        while not stopping.is_set():
            if select.select([server], [], [], 0.02)[0]:
                with server.accept()[0] as connection, contextlib.suppress(ConnectionError):
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    talk(connection, stopping)

    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=accept, args=[server])
        thread.start()
        try:
            yield f"tcp://127.0.0.1:{server.getsockname()[1]}"
        finally:
            stopping.set()
            thread.join()


def saying(data):
    """A server that sends these bytes to each client, and listens until it leaves."""

    def talk(connection, stopping):
        connection.sendall(data)
        while not stopping.is_set():
            if select.select([connection], [], [], 0.02)[0] and not connection.recv(4096):
                return

    return serving(talk)


def trickling(endpoint):
    """A relay to `endpoint` that passes one byte at a time, both ways."""

    def talk(client, stopping):
        with socket.create_connection(("127.0.0.1", int(endpoint.rsplit(":", 1)[1]))) as host:
            host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not stopping.is_set():
                for source in select.select([client, host], [], [], 0.02)[0]:
                    if not (byte := source.recv(1)):
                        return
                    (host if source is client else client).sendall(byte)
                    time.sleep(0.0003)  # Or the bytes would meet again in the receiver's buffer.

    return serving(talk)
