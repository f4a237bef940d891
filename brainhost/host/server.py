"""The host's loop: takes requests one at a time, and ties each world to its connection."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from brainhost.errors import bad_message
from brainhost.host.router import Request, Router
from brainhost.host.session import error_message
from brainhost.host.sessions import Sessions
from brainhost.host.watcher import Watcher
from brainhost.wire.codec import pack

SILENT_AFTER = 3.0
_CHORES_EVERY = 0.2

log = logging.getLogger(__name__)


@dataclass
class _Connection:
    last_heard: float
    is_silent: bool = False
    # More than one if a message from a closed connection arrives after its descriptor was used again.
    peers: set[bytes] = field(default_factory=set)


class Server:
    def __init__(self, router: Router, sessions: Sessions, watcher: Watcher) -> None:
        self._router, self._sessions, self._watcher = router, sessions, watcher
        self._connections: dict[int, _Connection] = {}

    def run(self, should_go_on: Callable[[], bool]) -> None:
        next_chores = 0.0
        while True:
            request = self._router.receive(_CHORES_EVERY)
            now = time.monotonic()
            # After receiving and before answering: descriptors are reused, and in the other order the
            # closing of an old connection can be taken for that of the new one.
            for descriptor, is_open in self._router.news():
                self._note_connection(descriptor, is_open, now)
            while not self._watcher.outcomes.empty():
                self._sessions.reload(self._watcher.outcomes.get())
            if request:
                self._answer(request)
            if now >= next_chores:
                if not should_go_on():
                    return
                self._log_silences(now)
                next_chores = now + _CHORES_EVERY

    def _note_connection(self, descriptor: int, is_open: bool, now: float) -> None:
        if closed := self._connections.pop(descriptor, None):
            for peer in closed.peers:
                self._sessions.drop(peer, "left")
        if is_open:
            self._connections[descriptor] = _Connection(now)

    def _answer(self, request: Request) -> None:
        connection = self._connections.get(request.descriptor)
        if connection is None:
            return
        if request.peer not in connection.peers:
            for other in self._connections.values():
                other.peers.discard(request.peer)
            self._sessions.drop(request.peer, "left")
            connection.peers.add(request.peer)
        is_sent: list[bool] = []

        def send(reply: bytes) -> None:
            is_sent.append(self._router.reply(request, reply))

        if len(request.frames) == 1:
            self._sessions.answer(request.peer, request.frames[0].buffer, send)
        else:
            error = bad_message(f"a message is one frame, but this one has {len(request.frames)}")
            send(pack(error_message(error)))
        if not all(is_sent):
            self._sessions.drop(request.peer, "left, or has stopped reading")
        connection.last_heard, connection.is_silent = time.monotonic(), False

    def _log_silences(self, now: float) -> None:
        for connection in self._connections.values():
            if connection.is_silent or now - connection.last_heard < SILENT_AFTER:
                continue
            connection.is_silent = True
            if name := next(filter(None, map(self._sessions.name_of, connection.peers)), None):
                log.info(
                    "%s is connected but silent: no snapshot for %g s. Its world is kept", name, SILENT_AFTER
                )
            else:
                log.warning(
                    "a game is connected but silent: it has not said hello. Is its socket a DEALER or a REQ?"
                )
