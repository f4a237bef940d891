"""The one thread that works for pages, and the pace that keeps it out of the games' way."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Python runs one thread at a time, so whatever the worker takes, a busy game may lose.
_SHARES_OF_TIME = {"frame": 0.035, "agent": 0.015, "layers": 0.005, "overview": 0.01}
_SECONDS_AROUND_AN_ASK = 0.0003  # in the server's loop
_LONGEST_WAIT = 3.0


class Worker:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "inspector worker")
        self._due: defaultdict[str, float] = defaultdict(float)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._executor.submit(work))

    async def run_paced(self, kind: str, work: Callable[[], T]) -> T:
        """For what a page asks again and again. All pages together get that kind's share of the time."""

        def timed() -> T:
            began = time.thread_time()
            try:
                return work()
            finally:
                cost = time.thread_time() - began + _SECONDS_AROUND_AN_ASK
                self._due[kind] = time.monotonic() + min(cost / _SHARES_OF_TIME[kind] - cost, _LONGEST_WAIT)

        if kind not in _SHARES_OF_TIME:
            return await self.run(work)
        async with self._turns[kind]:
            await asyncio.sleep(self._due[kind] - time.monotonic())
            return await self.run(timed)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
