"""Threads for work that the socket's thread must not wait for."""

import math
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from time import perf_counter

LONG = 0.01

Job = Callable[[], None]
_Inbox = SimpleQueue[Job]


class Workers:
    """Short jobs take turns, one for each core, since more at once would only fight over the GIL.

    A job that is expected to be long, or turns out so, takes no part in that: it has a thread to itself for
    as long as it likes, and so holds up nothing.
    """

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._changed = threading.Condition(threading.Lock())
        self._waiting: deque[Job] = deque()
        self._busy: dict[_Inbox, float] = {}  # with the time from which the job counts as long
        # The last one in is the next one out, so few threads have warm caches and memory of their own.
        self._idle: list[_Inbox] = []
        self.fault: BaseException | None = None  # that a job raised

    def run(self, job: Job, expected_seconds: float = math.inf) -> None:
        with self._changed:
            if expected_seconds >= LONG:
                self._start(job, -math.inf)
            else:
                self._waiting.append(job)
                self._start_waiting()

    def look(self) -> None:
        """Call it often: it starts the jobs that wait behind ones which have turned out long."""
        if self._waiting:
            with self._changed:
                self._start_waiting()

    def finish(self, seconds: float) -> None:
        """Waits for all jobs, but no longer than this. The threads do not keep the process alive."""
        with self._changed:
            self._changed.wait_for(lambda: not self._busy, seconds)

    def _start_waiting(self) -> None:
        now = perf_counter()
        free = self._cores - sum(now < long_from for long_from in self._busy.values())
        for _ in range(min(free, len(self._waiting))):
            self._start(self._waiting.popleft(), now + LONG)

    def _start(self, job: Job, long_from: float) -> None:
        if self._idle:
            inbox = self._idle.pop()
        else:
            inbox = SimpleQueue()
            try:
                threading.Thread(target=self._work, args=(inbox,), name="worker", daemon=True).start()
            except (RuntimeError, MemoryError):  # no room for a stack; `look` tries again
                self._waiting.appendleft(job)
                return
        self._busy[inbox] = long_from
        inbox.put(job)

    def _work(self, inbox: _Inbox) -> None:
        while True:
            try:
                inbox.get()()
            except BaseException as fault:
                self.fault = fault
            with self._changed:
                del self._busy[inbox]
                self._idle.append(inbox)
                if self._waiting:
                    self._start_waiting()
                self._changed.notify()
