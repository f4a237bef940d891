"""Decides which thread answers each request.

One thread, the leader, receives. Waking another costs as much as a small game's tick, so the leader answers
a game itself if it was quick lately, or is the only one, and gives the others to workers. The main thread
runs no game, so that it hears Ctrl-C. It keeps watch: if the leader is held up after all, it has a worker
take over the socket, and the old leader becomes a worker when its turn ends.
"""

import threading
import time
from collections.abc import Callable
from functools import partial
from time import perf_counter

from brainhost.host.connections import Connections
from brainhost.host.lane import Lane
from brainhost.host.memory import patiently
from brainhost.host.router import Router
from brainhost.host.sessions import Sessions
from brainhost.host.watcher import Watcher
from brainhost.host.workers import LONG, Workers
from brainhost.kernel import threads

_QUICK = 0.001
_HELD_UP_AFTER = 0.002
# Each look takes the GIL from a tick, so they are rare unless games are playing side by side.
_LOOK_EVERY, _GLANCE_EVERY, _IDLE_AFTER = 0.005, 0.05, 1.0
_CHORES_EVERY = 0.2
_LAST_TICKS_GET = 1.0


class Server:
    def __init__(self, router: Router, sessions: Sessions, watcher: Watcher) -> None:
        self._router, self._sessions, self._outcomes = router, sessions, watcher.outcomes
        self._ready: list[Lane] = []
        self._connections = Connections(router, sessions, self._ready)
        self._workers = Workers(threads.cores())
        self._lock = threading.Lock()  # settles whether a turn ended before its leader was replaced
        self._busy_leader: int | None = None  # its thread, while it takes a turn
        self._last_turn_began = 0.0
        self._is_stopping = False

    def run(self, should_go_on: Callable[[], bool]) -> None:
        try:
            self._workers.run(self._lead)
            patiently(partial(self._keep_house, should_go_on))
        finally:
            self._is_stopping = True
            self._router.wake()
            self._workers.finish(_LAST_TICKS_GET)

    def _keep_house(self, should_go_on: Callable[[], bool]) -> None:
        while should_go_on():
            self._watch(until=perf_counter() + _CHORES_EVERY)
            self._connections.log_silences()
            threads.spare_a_core(self._connections.playing() > 1)
            self._sessions.tell_of_saves()

    def _watch(self, until: float) -> None:
        while (now := perf_counter()) < until:
            is_lively = len(self._connections) > 1 and now - self._last_turn_began < _IDLE_AFTER
            time.sleep(_LOOK_EVERY if is_lively else _GLANCE_EVERY)
            if self._workers.fault:
                raise RuntimeError("a thread of the host has failed") from self._workers.fault
            self._workers.look()
            self._connections.newcomers.look()
            if self._busy_leader and perf_counter() - self._last_turn_began > _HELD_UP_AFTER:
                self._relieve_leader()

    def _relieve_leader(self) -> None:
        if len(self._connections) > 1 or self._ready or self._router.has_news():
            with self._lock:
                leader, self._busy_leader = self._busy_leader, None
            if leader:
                self._workers.run(self._lead)

    def _lead(self) -> None:
        ready, connections, outcomes = self._ready, self._connections, self._outcomes
        me, receive = threading.get_ident(), partial(connections.receive, _CHORES_EVERY)
        while not self._is_stopping:
            if not ready:
                patiently(receive)
                while not outcomes.empty():
                    self._sessions.reload(outcomes.get())
                if not ready:
                    continue
            lane = ready.pop(0)
            self._last_turn_began = perf_counter()
            if lane.expected_seconds > _QUICK and len(connections) > 1:
                self._hand_over(lane)
                continue
            self._busy_leader = me
            has_more = lane.take_turn()
            with self._lock:
                if is_leader := self._busy_leader == me:
                    self._busy_leader = None
            if has_more:
                self._hand_over(lane)
            if not is_leader:
                return

    def _hand_over(self, lane: Lane) -> None:
        self._workers.run(partial(self._work, lane), lane.expected_seconds)

    def _work(self, lane: Lane) -> None:
        while not self._is_stopping and lane.take_turn():
            if lane.expected_seconds < LONG:
                return self._hand_over(lane)  # behind the games that have waited meanwhile
        return None
