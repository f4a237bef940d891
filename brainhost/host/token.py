"""The secret that a hello must carry. Only its digest is kept, so nothing can show it."""

import hashlib
import hmac

from brainhost.errors import RequestError
from brainhost.host.router import Request
from brainhost.host.session import Message
from brainhost.wire.codec import unpack

LARGEST_HELLO = 4096


def _digest(text: str) -> bytes:
    """A game may have read it from a file, with all that editors add."""
    return hashlib.sha256(text.removeprefix("\N{BYTE ORDER MARK}").strip().encode()).digest()


def _bad_token(cause: str) -> RequestError:
    return RequestError("bad_token", f"{cause}; give the game the host's token, as with BRAINHOST_TOKEN")


class Token:
    """Its methods raise RequestError."""

    def __init__(self, text: str) -> None:
        self._digest = _digest(text)

    def check(self, hello: Message) -> None:
        given = hello.get("token")
        if not isinstance(given, str) or not given:
            raise _bad_token("this host needs a token, and the hello has none")
        if not hmac.compare_digest(_digest(given), self._digest):  # digests, so that no length shows either
            raise _bad_token("the hello's token is not this host's")

    def check_first(self, request: Request) -> None:
        """For a peer that has yet to show the token. It learns nothing else, and little is decoded for it."""
        if request.size > LARGEST_HELLO:
            raise _bad_token(f"this host needs a token, in a hello of at most {LARGEST_HELLO} bytes")
        try:
            message = unpack(request.body) if request.frames == 1 else {}
        except RequestError:
            message = {}
        if not (isinstance(kind := message.get("type"), str) and kind == "hello"):
            raise _bad_token("this host needs a hello with a token first")
        self.check(message)
