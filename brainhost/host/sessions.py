"""The session of each peer, and the library that they all run."""

import logging
from collections.abc import Callable, Sequence

import psutil

from brainhost.errors import RequestError, TickTooLarge
from brainhost.host.session import (
    Exchange,
    Message,
    Session,
    Tapper,
    error_message,
    read_hello,
    read_request,
)
from brainhost.kernel.machine import clock
from brainhost.library.checked import Library
from brainhost.library.diagnostics import LibraryError, printable
from brainhost.limits import Limits, check_limit
from brainhost.wire.codec import pack

log = logging.getLogger(__name__)


class Sessions:
    def __init__(self, library: Library, limits: Limits, tappers: Sequence[Tapper] = ()) -> None:
        self._library, self._limits, self._tappers = library, limits, tappers
        self._errors: str | None = None
        self._sessions: dict[bytes, Session] = {}
        self._games_seen = 0
        self._last_refusal = ""

    def name_of(self, peer: bytes) -> str | None:
        return self._sessions[peer].name if peer in self._sessions else None

    def reload(self, outcome: Library | LibraryError) -> None:
        """Each game takes it up at its next request."""
        if isinstance(outcome, Library):
            self._library, self._errors = outcome, None
        else:
            self._errors = "\n".join(error.headline for error in outcome.errors)
        for session in self._sessions.values():
            with session.lock:
                session.reload_failed(self._errors)

    def drop(self, peer: bytes, why: str) -> None:
        if session := self._end(peer):
            log.info("%s %s", session.name, why)

    def close(self) -> None:
        for peer in list(self._sessions):
            self._end(peer)

    def _end(self, peer: bytes) -> Session | None:
        if session := self._sessions.pop(peer, None):
            with session.lock:
                session.tell_taps(lambda tap: tap.closed())
        return session

    def answer(self, peer: bytes, request: bytes | memoryview, send: Callable[[bytes], None]) -> None:
        """Calls `send` once."""
        began = clock()
        try:
            message = read_request(request, self._limits)
            if message["type"] == "hello":
                return send(pack(self._hello(peer, message).welcome()))
            if (session := self._sessions.get(peer)) is None:
                raise RequestError(
                    "no_hello", "this connection has no world; say hello, and send everything again"
                )
            if message["type"] == "status":
                return send(pack(self._status(session)))
        except Exception as error:
            return send(pack(self._refusal(peer, error)))
        is_lost = False
        with session.lock:
            session.game.costs.by_phase["decode"] += clock() - began
            session.game.costs.start()
            try:
                if session.game.library is not self._library:
                    session.reload(self._library)
                reply = session.encode(result := session.answer(message))
                session.game.costs.charge("encode")
            except Exception as error:
                is_lost = isinstance(error, TickTooLarge) or not isinstance(error, RequestError)
                reply = pack(result := self._refusal(peer, error))
            send(reply)
            if session.taps:
                exchange = Exchange(request, reply, message, result)
                session.tell_taps(lambda tap: tap.answered(exchange))
        for notice in result.get("notices", ()):
            if notice["level"] == "warning":
                log.warning("%s: %s", session.name, printable(notice["message"]))
        if is_lost:
            self.drop(peer, "lost its world")
        return None

    def _status(self, session: Session) -> Message:
        """It differs from run to run, so no tap hears of it."""
        with session.lock:
            by_phase = dict(session.game.costs.by_phase)
            by_decision = session.game.director.scene.seconds_by_decision()
        return {
            "type": "status",
            "memory_bytes": psutil.Process().memory_info().rss,
            "games": len(self._sessions),
            "seconds_by_phase": by_phase,
            "seconds_by_decision": [
                {"brain": brain, "decision": decision, "seconds": seconds}
                for (brain, decision), seconds in sorted(by_decision.items(), key=lambda item: -item[1])
            ],
        }

    def _refusal(self, peer: bytes, error: Exception) -> Message:
        """A game that repeats its mistake every frame gets one line in the log."""
        if not isinstance(error, RequestError):
            log.exception("a fault in brainhost")
            return error_message(
                RequestError("internal", f"a fault in the host, whose log has the details: {error!r}")
            )
        line = f"{self.name_of(peer) or 'a connection'} was refused ({error.code}): {printable(str(error))}"
        if line != self._last_refusal:
            log.warning("%s", line)
        self._last_refusal = line
        return error_message(error)

    def _hello(self, peer: bytes, message: Message) -> Session:
        hello = read_hello(message)
        if earlier := self._end(peer):
            log.info("%s starts a new world", name := earlier.name)
        else:
            check_limit(self._limits, "games", len(self._sessions) + 1, "the host would have")
            self._games_seen += 1
            name = f"game {self._games_seen}" + (f" ({printable(hello.client)})" if hello.client else "")
            log.info("%s connected", name)
        self._sessions[peer] = session = Session(name, hello, self._library, self._limits)
        session.taps = [tapper(session) for tapper in self._tappers]
        if self._errors:
            session.reload_failed(self._errors)
        return session
