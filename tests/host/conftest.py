import msgpack
import pytest
import zmq

from tests.hosting import wait_until

LIBRARY = """\
kinds: {npc: {hunger: [0, 100]}}
brains:
  npc:
    decisions:
      eat: {considerations: [{input: hunger}]}
      work: {weight: 0.5}
"""
TOKEN = "open sesame, s'il te plaît"
STUCK = LIBRARY.replace("input: hunger", "input: gated")
GATED = """\
import threading, time
from pathlib import Path
import brainhost

HERE = Path(__file__).parent

@brainhost.input(range=(0, 100))
def gated(agent):
    if 99 in agent.hunger:
        (HERE / f"{threading.get_ident()}.stuck").touch()
        while not (HERE / "open").exists():
            time.sleep(0.02)
    return agent.hunger
"""


class Peer:
    """A game with nothing but a socket and msgpack."""

    def __init__(self, context, endpoint, socket_type=zmq.DEALER, **options):
        self.socket = context.socket(socket_type)
        for name, value in {"linger": 0, "rcvtimeo": 20_000, **options}.items():
            setattr(self.socket, name, value)
        self.socket.connect(endpoint)
        self.tick = 0

    def read(self):
        return msgpack.unpackb(self.socket.recv())

    def exchange(self, *frames):
        self.socket.send_multipart(frames)
        return self.read()

    def post(self, **message):
        self.socket.send(msgpack.packb(message))

    def ask(self, **message):
        self.post(**message)
        return self.read()

    def hello(self, **more):
        assert self.ask(type="hello", protocol=1, **more)["type"] == "welcome"
        return self

    def post_step(self, hunger=None, ids=(1,), **parts):
        self.tick += 1
        tables = (
            [] if hunger is None else [{"kind": "npc", "ids": ids, "fields": {"hunger": [hunger] * len(ids)}}]
        )
        self.post(type="snapshot", tick=self.tick, time=self.tick, **{"tables": tables} | parts)

    def step(self, *arguments, **parts):
        self.post_step(*arguments, **parts)
        return self.read()


class Gate:
    """A host with a Python input that holds a game in its tick, until the gate is opened."""

    def __init__(self, folder, serve):
        self._folder, self._serve = folder, serve
        folder.mkdir()
        (folder / "gated.py").write_text(GATED)

    def serve(self, *flags, library=STUCK, **options):
        return self._serve(library, "--plugin", str(self._folder / "gated.py"), *flags, **options)

    def stick(self, peer):
        before = set(self._folder.glob("*.stuck"))
        peer.post_step(99)
        wait_until(lambda: set(self._folder.glob("*.stuck")) - before)
        return peer

    def open(self):
        (self._folder / "open").touch()


@pytest.fixture
def gate(tmp_path, serve):
    return Gate(tmp_path / "gate", serve)


@pytest.fixture
def connect():
    context = zmq.Context()
    yield lambda host, *args, **options: Peer(context, host.endpoint, *args, **options)
    context.destroy(linger=0)


@pytest.fixture
def host(serve):
    return serve(LIBRARY)


@pytest.fixture
def guarded(serve, tmp_path):
    """`guarded(*flags)` starts a host that has TOKEN."""
    (tmp_path / "token").write_text(f"{TOKEN}\n", encoding="utf-8")
    return lambda *flags: serve(LIBRARY, "--token-file", str(tmp_path / "token"), *flags)
