"""What the benchmarks share: two worlds, their brains in hand-written C, and a host to send them to."""

import ctypes
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zmq
from numpy.typing import NDArray

from brainhost.cli.host_process import HostProcess
from brainhost.wire.codec import pack, unpack

os.environ.pop("BRAINHOST_TOKEN", None)  # the benchmarks' hellos send none

HERE = Path(__file__).parent

# For each kind, its fields with their highest values.
KINDS: dict[str, dict[str, dict[str, float]]] = {
    "market": {
        "shopper": {"hunger": 100, "money": 100, "tiredness": 100},
        "stall": {"price": 50, "quality": 1, "queue": 10},
    },
    "skirmish": {
        "soldier": {"team": 1, "health": 100, "ammo": 30, "morale": 1, "medic": 1},
        "crate": {"stock": 10},
    },
}
SHARE_OF_ONES = {"team": 0.5, "medic": 0.1}
DECISIONS = {
    "market": ["buy", "rest", "wander"],
    "skirmish": ["shoot", "stab", "heal", "resupply", "retreat", "rally", "hold"],
}
SECOND_KIND_STARTS = 10**9

ECHO = """
import zmq
socket = zmq.Context().socket(zmq.ROUTER)
print("tcp://127.0.0.1:%d" % socket.bind_to_random_port("tcp://127.0.0.1"), flush=True)
while True:
    socket.send_multipart(socket.recv_multipart())
"""

Records = NDArray[np.void]


def make_world(workload: str, agents: int, random: np.random.Generator) -> dict[str, Records]:
    counts, extent = (
        ((agents, 200), 100) if workload == "market" else ((agents, agents // 20 + 1), (15 * agents) ** 0.5)
    )
    world = {}
    for (kind, fields), count in zip(KINDS[workload].items(), counts, strict=True):
        world[kind] = records = np.zeros(count, [("position", "f4", 2), *((name, "f4") for name in fields)])
        records["position"] = random.uniform(0, extent, (count, 2))
        for name, highest in fields.items():
            draw = random.uniform(0, highest, count)
            records[name] = draw < SHARE_OF_ONES[name] if name in SHARE_OF_ONES else draw
    return world


def stir(workload: str, world: dict[str, Records], random: np.random.Generator) -> None:
    """Everybody takes a step, and 2% of the values are drawn anew."""
    for kind, records in world.items():
        records["position"] += random.normal(0, 0.05, (len(records), 2))
        for name, highest in KINDS[workload][kind].items():
            if name not in SHARE_OF_ONES:
                is_new = random.random(len(records)) < 0.02
                records[name][is_new] = random.uniform(0, highest, is_new.sum())


def snapshot_of(world: dict[str, Records], tick: int) -> bytes:
    tables = [
        {
            "kind": kind,
            "ids": np.arange(len(records)) + first_id,
            "fields": {name: records[name] for name in records.dtype.names or ()},
        }
        for (kind, records), first_id in zip(world.items(), (1, 1 + SECOND_KIND_STARTS), strict=True)
    ]
    return pack({"type": "snapshot", "tick": tick, "time": tick / 60, "tables": tables})


@contextmanager
def _socket_to(endpoint: str) -> Iterator[zmq.Socket[bytes]]:
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger, socket.rcvtimeo = 0, 60_000
        socket.connect(endpoint)
        yield socket


@contextmanager
def joined(endpoint: str) -> Iterator[zmq.Socket[bytes]]:
    with _socket_to(endpoint) as socket:
        ask(socket, pack({"type": "hello", "protocol": 1, "packed": True}))
        yield socket


@contextmanager
def connected(library: Path, *flags: str) -> Iterator[zmq.Socket[bytes]]:
    with HostProcess(library, *flags) as host, joined(host.endpoint) as socket:
        yield socket


@contextmanager
def echoing() -> Iterator[zmq.Socket[bytes]]:
    with subprocess.Popen([sys.executable, "-c", ECHO], stdout=subprocess.PIPE, text=True) as echo:
        try:
            with _socket_to(echo.stdout.readline().strip()) as socket:
                yield socket
        finally:
            echo.kill()


@contextmanager
def compiled_by_hand() -> Iterator[ctypes.CDLL]:
    with tempfile.TemporaryDirectory() as folder:
        compiled, compiler = Path(folder, "by_hand.so"), os.environ.get("CC", "cc")
        subprocess.run(
            [compiler, "-O2", "-shared", "-fPIC", HERE / "by_hand.c", "-lm", "-o", compiled], check=True
        )
        yield ctypes.CDLL(str(compiled))


def ask(socket: zmq.Socket[bytes], request: bytes) -> dict[str, Any]:
    socket.send(request)
    reply = unpack(socket.recv())
    if reply["type"] == "error":
        sys.exit(reply["message"])
    return reply
