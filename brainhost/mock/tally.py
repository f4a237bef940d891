"""Counts of what happened in a play, and the summary of them."""

import statistics
from collections import Counter, defaultdict, deque

from brainhost.client import Changes
from brainhost.mock.engine import Engine

_ROUND_TRIPS_KEPT = 10_000


class Tally:
    def __init__(self, engine: Engine) -> None:
        self.starts: Counter[tuple[str, str]] = Counter()  # by kind and name
        self._engine = engine
        self._kind_of = {
            int(entity): name for name, kind in engine.stage.kinds.items() for entity in kind.ids
        }
        self._ticks_spent: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._round_trips: deque[float] = deque(maxlen=_ROUND_TRIPS_KEPT)

    def record(self, changes: Changes) -> None:
        self.starts.update((self._kind_of[run.agent], run.name) for run in changes.started)
        for run in self._engine.runs.values():
            self._ticks_spent[self._kind_of[run.agent]][run.name] += 1
        self._round_trips.append(self._engine.round_trip)

    def summary(self) -> str:
        engine = self._engine
        lines = [f"{engine.ticks:,} ticks, {engine.time:,.1f} s of game time: {engine.scenario.status()}"]
        for kind, spent in self._ticks_spent.items():
            width = max(len(kind), *(len(name) + 2 for name in spent))
            lines += ["", f"{kind:{width}}  started  share of time"]
            for name, ticks in spent.most_common():
                share = ticks / spent.total()
                lines.append(f"{'  ' + name:{width}}  {self.starts[kind, name]:7,}  {share:13.0%}")
        if self._round_trips:
            lines += ["", f"median round trip: {statistics.median(self._round_trips) * 1000:.2f} ms"]
        return "\n".join(lines)
