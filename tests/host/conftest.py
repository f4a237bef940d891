import msgpack
import pytest
import zmq

LIBRARY = """\
kinds: {npc: {hunger: [0, 100]}}
brains:
  npc:
    decisions:
      eat: {considerations: [{input: hunger}]}
      work: {weight: 0.5}
"""


class Peer:
    """A game with nothing but a socket and msgpack."""

    def __init__(self, context, endpoint, socket_type=zmq.DEALER, **options):
        self.socket = context.socket(socket_type)
        for name, value in {"linger": 0, "rcvtimeo": 20_000, **options}.items():
            setattr(self.socket, name, value)
        self.socket.connect(endpoint)
        self.tick = 0

    def exchange(self, *frames):
        self.socket.send_multipart(frames)
        return msgpack.unpackb(self.socket.recv())

    def ask(self, **message):
        return self.exchange(msgpack.packb(message))

    def hello(self, **more):
        assert self.ask(type="hello", protocol=1, **more)["type"] == "welcome"
        return self

    def step(self, hunger=None, ids=(1,), **parts):
        self.tick += 1
        tables = (
            [] if hunger is None else [{"kind": "npc", "ids": ids, "fields": {"hunger": [hunger] * len(ids)}}]
        )
        return self.ask(type="snapshot", tick=self.tick, time=self.tick, **{"tables": tables} | parts)


@pytest.fixture
def connect():
    context = zmq.Context()
    yield lambda host, *args, **options: Peer(context, host.endpoint, *args, **options)
    context.destroy(linger=0)


@pytest.fixture
def host(serve):
    return serve(LIBRARY)
