"""The ROUTER socket, set up so that no peer can block it, and news of its connections."""

import errno
import socket
from collections.abc import Iterator
from dataclasses import dataclass

import zmq
from zmq.utils.monitor import recv_monitor_message

# libzmq hangs up without a word past its own limit, so that lies above the one which gets an answer.
_HANG_UP_FACTOR = 4
_KEEPALIVE_SECONDS = 30


class CannotListen(Exception):
    pass


@dataclass(frozen=True)
class Request:
    peer: bytes
    descriptor: int
    envelope: list[bytes]  # what a REQ socket puts before the message
    frames: list[zmq.Frame]


def _is_served(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(path) == 0


class Router:
    def __init__(self, endpoint: str, message_bytes: int) -> None:
        self._context = zmq.Context()
        self._socket = router = self._context.socket(zmq.ROUTER)
        router.linger = 0
        router.router_mandatory = 1
        router.router_handover = (
            1  # a peer with a fixed identity may be back before its old link is seen to close
        )
        router.maxmsgsize = _HANG_UP_FACTOR * message_bytes + 2**20
        router.rcvhwm = 16
        router.zap_domain = b"brainhost"  # without a domain, HTTP from a web page passes for ZMTP 1.0
        # Not heartbeats, which would drop a game at a breakpoint.
        router.tcp_keepalive = 1
        router.tcp_keepalive_idle = router.tcp_keepalive_intvl = _KEEPALIVE_SECONDS
        self._monitor = router.get_monitor_socket(zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
        self._poller = zmq.Poller()
        for each in (router, self._monitor):
            self._poller.register(each, zmq.POLLIN)
        try:
            self._bind(endpoint)
        except CannotListen:
            self.close()
            raise
        self.endpoint = router.getsockopt_string(zmq.LAST_ENDPOINT)

    def _bind(self, endpoint: str) -> None:
        in_use = f"{endpoint} is in use; stop the other program, or pick another with --bind"
        malformed = (
            f"cannot listen on {endpoint}; write an address of this machine, as in tcp://127.0.0.1:5570"
        )
        scheme, _, address = endpoint.partition("://")
        port = address.rpartition(":")[2]
        if scheme == "ipc" and zmq.has("ipc"):
            if _is_served(address):  # libzmq would take the path over
                raise CannotListen(in_use)
        elif scheme != "tcp" or not (port == "*" or (port.isdecimal() and int(port) < 2**16)):
            raise CannotListen(malformed)
        self._socket.ipv6 = address.startswith("[")
        try:
            self._socket.bind(endpoint.replace("//localhost:", "//127.0.0.1:"))
        except zmq.ZMQError as error:
            if error.errno in (errno.EADDRINUSE, zmq.EADDRINUSE):
                raise CannotListen(in_use) from None
            raise CannotListen(f"{malformed} ({zmq.strerror(error.errno or 0)})") from None

    def close(self) -> None:
        self._socket.disable_monitor()  # libzmq's thread would block on news that has no reader
        self._context.destroy(linger=0)

    def receive(self, wait_seconds: float) -> Request | None:
        """Returns early, with None, when there is news of a connection."""
        if self._socket not in dict(self._poller.poll(int(wait_seconds * 1000))):
            return None
        identity, *frames = self._socket.recv_multipart(copy=False)
        # A REQ socket sends an empty frame first, and with ZMQ_REQ_CORRELATE a request id before that.
        delimiter = next((number for number, frame in enumerate(frames[:-1][:2]) if not len(frame)), -1)
        envelope = [frame.bytes for frame in frames[: delimiter + 1]]
        return Request(identity.bytes, int(frames[-1].get(zmq.SRCFD)), envelope, frames[delimiter + 1 :])

    def news(self) -> Iterator[tuple[int, bool]]:
        """Each descriptor that was opened (True) or closed (False), in order."""
        while int(self._monitor.get(zmq.EVENTS)) & zmq.POLLIN:
            event = recv_monitor_message(self._monitor)
            yield event["value"], event["event"] == zmq.EVENT_ACCEPTED

    def reply(self, request: Request, reply: bytes) -> bool:
        """False if the peer is gone, or has stopped reading."""
        try:
            self._socket.send_multipart([request.peer, *request.envelope, reply], zmq.DONTWAIT)
        except zmq.ZMQError as error:
            if error.errno not in (zmq.EAGAIN, zmq.EHOSTUNREACH):
                raise
            return False
        return True
