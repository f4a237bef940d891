"""What the benchmarks that step a game in this process share."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import brainhost

WARM_UP = 20


def library_of(data: dict[str, Any] | str) -> brainhost.Library:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "brain.yaml")
        path.write_text(data if isinstance(data, str) else json.dumps(data))
        return brainhost.load(path)


class Timed:
    """A game that notes how long each step took, in milliseconds of processor time."""

    def __init__(self, data: dict[str, Any] | str) -> None:
        self.game = brainhost.Game(library_of(data))
        self.times: list[float] = []

    def step(self, **parts: Any) -> dict[str, Any]:
        snapshot = {"tick": len(self.times), "time": len(self.times) / 60, **parts}
        start = time.thread_time()
        reply = self.game.step(snapshot)
        self.times.append((time.thread_time() - start) * 1e3)
        return reply

    @property
    def steady(self) -> list[float]:
        return self.times[WARM_UP:]
