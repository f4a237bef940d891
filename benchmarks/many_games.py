"""Times a small game beside a large game, and among others like it."""

import argparse
import multiprocessing
import sys
import time
from itertools import count
from multiprocessing.queues import SimpleQueue
from multiprocessing.synchronize import Event
from typing import Any

import numpy as np
import zmq
from workloads import HERE, make_world, snapshot_of, stir

from brainhost.cli.host_process import HostProcess
from brainhost.wire.codec import pack, unpack

SMALL = 100
RATE = 240
ROUNDS = 4
LIBRARY = HERE / "skirmish.yaml"
ERROR = pack({"type": "error"})[1:]  # how an error begins, after the size of its map


class Player:
    """Its snapshots are made beforehand, so that it takes little of the processor from the host."""

    def __init__(self, endpoint: str, agents: int) -> None:
        random = np.random.default_rng(0)
        world, self._requests, self._ticks = make_world("skirmish", agents, random), [], count()
        for _ in range(8):
            stir("skirmish", world, random)
            self._requests.append(snapshot_of(world, 0))
        self._requests += self._requests[-2:0:-1]  # there and back, so that nobody jumps
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger, self.socket.rcvtimeo = 0, 60_000
        self.socket.connect(endpoint)
        self.ask(type="hello", protocol=1, packed=True)
        self.play(3)

    def ask(self, **message: Any) -> dict[str, Any]:
        self.socket.send(pack(message))
        return unpack(self.socket.recv())

    def send(self) -> None:
        self.socket.send(self._requests[next(self._ticks) % len(self._requests)], copy=False)

    def read(self) -> None:
        if (reply := self.socket.recv()).startswith(ERROR, 1):
            sys.exit(unpack(reply)["message"])

    def play(self, ticks: int, pause: float = 0) -> list[float]:
        times = []
        for _ in range(ticks):
            start = time.perf_counter()
            self.send()
            self.read()
            times.append(time.perf_counter() - start)
            if pause:
                time.sleep(pause)
        return times


def play_large(
    endpoint: str, agents: int, is_ready: Event, may_play: Event, times: SimpleQueue[float]
) -> None:
    player = Player(endpoint, agents)
    while True:
        is_ready.set()
        may_play.wait()
        is_ready.clear()
        while may_play.is_set():
            times.put(*player.play(1))


def beside_a_large_game(agents: int, seconds: float) -> None:
    context = multiprocessing.get_context("spawn")
    is_ready, may_play, large_times = context.Event(), context.Event(), context.SimpleQueue()
    ticks, alone, beside, large = int(seconds * RATE / ROUNDS), [], [], []
    with HostProcess(LIBRARY) as host, HostProcess(LIBRARY) as empty_host:
        small, lone = Player(host.endpoint, SMALL), Player(empty_host.endpoint, SMALL)
        other = context.Process(
            target=play_large, args=(host.endpoint, agents, is_ready, may_play, large_times)
        )
        other.start()
        try:
            for _ in range(ROUNDS):
                if not is_ready.wait(60):
                    sys.exit("the large game has stopped")
                alone += lone.play(ticks, 1 / RATE)
                may_play.set()
                beside += small.play(ticks, 1 / RATE)
                may_play.clear()
                while not large_times.empty():
                    large.append(large_times.get())
            memory = small.ask(type="status")["memory_bytes"]
        finally:
            other.kill()
    print(f"\n| {SMALL} agents | p50 | p99 | Its p99 against alone |\n|---|--:|--:|--:|")
    for name, times in (("Alone", alone), (f"Beside {agents:,}", beside)):
        p50, p99 = np.percentile(times, [50, 99])
        print(f"| {name} | {p50 * 1e3:.2f} ms | {p99 * 1e3:.2f} ms | {p99 / np.percentile(alone, 99):.1f}x |")
    print(
        f"\nThe large game's ticks took {np.median(large) * 1e3:.0f} ms, and the host {memory / 1e6:.0f} MB."
    )


def in_a_crowd(seconds: float) -> None:
    print("\n| Agents in a game | Games, flat out | Ticks a second | Against one game |\n|--:|--:|--:|--:|")
    for agents, crowd in ((SMALL, 64), (2_000, 16), (10_000, 4)):
        with HostProcess(LIBRARY) as host, HostProcess(LIBRARY) as empty_host:
            sides = (
                [Player(empty_host.endpoint, agents)],
                [Player(host.endpoint, agents) for _ in range(crowd)],
            )
            rates = [[ticks_a_second(side, seconds / 4 / ROUNDS) for side in sides] for _ in range(ROUNDS)]
        one, many = np.median(rates, axis=0)
        print(f"| {agents:,} | {crowd} | {many:,.0f} | {many / one:.2f}x |")


def ticks_a_second(players: list[Player], seconds: float) -> float:
    start, ticks = time.perf_counter(), 0
    while time.perf_counter() < start + seconds:
        for player in players:
            player.send()
        for player in players:
            player.read()
        ticks += len(players)
    return ticks / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=100_000, help="in the large game")
    parser.add_argument("--seconds", type=float, default=5, help="for each measure")
    options = parser.parse_args()
    beside_a_large_game(options.agents, options.seconds)
    in_a_crowd(options.seconds)


if __name__ == "__main__":
    main()
