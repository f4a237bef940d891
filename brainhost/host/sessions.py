"""The protocol: request bytes in, reply bytes out, with one game for each peer. It knows no socket."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from brainhost.errors import RequestError, TickTooLarge, bad_message
from brainhost.game import Game
from brainhost.library.checked import Library
from brainhost.library.diagnostics import LibraryError, printable
from brainhost.limits import Limits, check_limit
from brainhost.spelling import suggest
from brainhost.wire.codec import PROTOCOL, pack, unpack
from brainhost.world import parts

HOST_NAME = f"brainhost {version('brainhost')}"
REQUESTS = ("hello", "snapshot", "explain")

log = logging.getLogger(__name__)


@dataclass
class _Session:
    name: str
    game: Game
    library: Library
    packed: bool
    untold_errors: LibraryError | None


def error_reply(error: RequestError) -> bytes:
    return pack({"type": "error", "code": error.code, "message": str(error)})


class Sessions:
    def __init__(self, library: Library, limits: Limits) -> None:
        self._library, self._limits = library, limits
        self._errors: LibraryError | None = None
        self._sessions: dict[bytes, _Session] = {}
        self._games_seen = 0
        self._last_refusal = ""

    def name_of(self, peer: bytes) -> str | None:
        return self._sessions[peer].name if peer in self._sessions else None

    def reload(self, outcome: Library | LibraryError) -> None:
        """Each game takes it up at its next request."""
        if isinstance(outcome, Library):
            self._library, self._errors = outcome, None
        else:
            self._errors = outcome
        for session in self._sessions.values():
            session.untold_errors = self._errors

    def drop(self, peer: bytes, why: str) -> None:
        if session := self._sessions.pop(peer, None):
            log.info("%s %s", session.name, why)

    def answer(self, peer: bytes, request: bytes | memoryview) -> bytes:
        try:
            check_limit(self._limits, "message_bytes", len(request), "the message has")
            return self._answer(peer, unpack(request))
        except RequestError as error:
            self._log_refusal(peer, error)
            if isinstance(error, TickTooLarge):
                self.drop(peer, "lost its world")
            return error_reply(error)
        except Exception as error:
            log.exception("a fault in brainhost")
            self.drop(peer, "lost its world")
            return error_reply(
                RequestError("internal", f"a fault in the host, whose log has the details: {error!r}")
            )

    def _log_refusal(self, peer: bytes, error: RequestError) -> None:
        """A game that repeats its mistake every frame gets one line."""
        line = f"{self.name_of(peer) or 'a connection'} was refused ({error.code}): {printable(str(error))}"
        if line != self._last_refusal:
            log.warning("%s", line)
        self._last_refusal = line

    def _answer(self, peer: bytes, message: Mapping[str, Any]) -> bytes:
        request = parts.name(message.get("type"), "'type'")
        if request not in REQUESTS:
            raise bad_message(f"'type' is '{request}', which is no request{suggest(request, REQUESTS)}")
        if request == "hello":
            return pack(self._hello(peer, message))
        session = self._sessions.get(peer)
        if session is None:
            raise RequestError(
                "no_hello", "this connection has no world; say hello, and send everything again"
            )
        if session.library is not self._library:
            session.library = self._library
            session.game.reload(self._library)
        if request == "explain":
            agent: Any = message.get("agent")  # the game checks it
            return pack(session.game.explain(agent))
        return pack(self._step(session, message), packed=session.packed)

    def _step(self, session: _Session, message: Mapping[str, Any]) -> dict[str, Any]:
        reply = session.game.step(message)
        for notice in reply.get("notices", ()):
            if notice["level"] != "info":
                log.warning("%s: %s", session.name, printable(notice["message"]))
        if session.untold_errors:
            text = "\n".join(error.headline for error in session.untold_errors.errors)
            reply.setdefault("notices", []).append(
                {"level": "error", "code": "reload_failed", "message": text}
            )
            session.untold_errors = None
        return reply

    def _hello(self, peer: bytes, message: Mapping[str, Any]) -> dict[str, Any]:
        protocol = parts.integer(message.get("protocol"), "'protocol'")
        if protocol != PROTOCOL:
            numbers = f"the client speaks protocol {protocol}, and the host speaks protocol {PROTOCOL}"
            raise RequestError(
                "bad_protocol", f"{numbers}; upgrade the {'host' if protocol > PROTOCOL else 'client'}"
            )
        packed = parts.flag(message.get("packed"), "'packed'")
        parts.optional(message, "hello", client=parts.name, token=parts.name)
        seed = 0 if message.get("seed") is None else parts.integer(message["seed"], "hello.seed")
        if name := self.name_of(peer):
            log.info("%s starts a new world", name)
        else:
            check_limit(self._limits, "games", len(self._sessions) + 1, "the host would have")
            self._games_seen += 1
            client = message.get("client")
            name = f"game {self._games_seen}" + (f" ({printable(client)})" if client else "")
            log.info("%s connected", name)
        game = Game(self._library, seed=seed, limits=self._limits)
        self._sessions[peer] = _Session(name, game, self._library, packed, self._errors)
        limits = {"message_bytes": self._limits.message_bytes, "entities": self._limits.entities}
        return {
            "type": "welcome",
            "protocol": PROTOCOL,
            "host": HOST_NAME,
            "schema": game.schema,
            "limits": limits,
        }
