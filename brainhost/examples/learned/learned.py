"""The Python inputs of learned.yaml. The host runs this file at its start, and again at every save."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

import brainhost

Numbers = NDArray[np.float64]

log = logging.getLogger("learned")


# A fast model, which runs inside the tick: logistic regression on simulated duels.


def features(health: Numbers, strength: Numbers, foe_health: Numbers, foe_strength: Numbers) -> Numbers:
    """A row for each duel. Ratios decide a fight, so the model gets logarithms."""
    logs = np.log1p(np.maximum([health, strength, foe_health, foe_strength], 0))
    return np.column_stack([*logs, np.ones(len(health))])


def simulate_duels(count: int, seed: int) -> tuple[Numbers, NDArray[np.bool_]]:
    """Their features, and whether the first fighter won. A real game would record its own."""
    random = np.random.default_rng(seed)
    health, strength = random.uniform(1, 100, (2, count)), random.uniform(0, 10, (2, count))
    left = health.copy()
    while (are_fighting := (left > 0).all(axis=0)).any():
        blows = (1 + strength) * random.exponential(2, (2, count))
        left -= blows[::-1] * are_fighting
    return features(health[0], strength[0], health[1], strength[1]), left[0] > left[1]


def predict(duels: Numbers, weights: Numbers) -> Numbers:
    chance: Numbers = 1 / (1 + np.exp(-duels @ weights))
    return chance


def train(duels: Numbers, won: NDArray[np.bool_]) -> Numbers:
    """By Newton's method, which needs only a few steps."""
    weights = np.zeros(duels.shape[1])
    for _ in range(8):
        chance = predict(duels, weights)
        curvature = (duels.T * chance * (1 - chance)) @ duels
        weights += np.linalg.solve(curvature, duels.T @ (won - chance))
    return weights


WEIGHTS = train(*simulate_duels(4000, seed=1))


@brainhost.input(range=(0, 1))
def win_chance(agent: brainhost.Columns, target: brainhost.Columns) -> Numbers:
    return predict(features(agent.health, agent.strength, target.health, target.strength), WEIGHTS)


# A slow model, which no tick may wait for.


def ask_remote_model(questions: list[int]) -> list[float]:
    """Stands in for a request to a service. Give a real one a timeout."""
    time.sleep(0.3)
    return [victories / (victories + 3) for victories in questions]


class Background:
    """Gives the latest answer for each id at once, and fetches missing and outdated ones on a thread.

    A thread makes one request and ends, and only a tick starts the next. After a save no tick calls the old
    plugin, so nothing of it is left running.
    """

    def __init__(
        self, ask: Callable[[list[int]], list[float]], neutral: float, most_ids: int = 10_000
    ) -> None:
        self._ask, self._neutral, self._most_ids = ask, neutral, most_ids
        self._answers: OrderedDict[int, tuple[int, float]] = OrderedDict()  # with their questions
        self._waiting: dict[int, int] = {}  # the questions, oldest first
        self._is_busy = False
        self._lock = threading.Lock()  # never held during a request

    def get(self, ids: list[int], questions: list[int]) -> list[float]:
        with self._lock:
            found = list(map(self._latest, ids, questions))
            if self._waiting and not self._is_busy:
                self._is_busy = True
                batch = dict(islice(self._waiting.items(), 256))
                threading.Thread(target=self._fetch, args=(batch,), name="learned", daemon=True).start()
        return found

    def _latest(self, entity: int, question: int) -> float:
        asked, answer = self._answers.get(entity, (None, self._neutral))
        if asked is not None:
            self._answers.move_to_end(entity)
        if asked != question and len(self._waiting) < self._most_ids:
            self._waiting[entity] = question
        return answer

    def _fetch(self, batch: dict[int, int]) -> None:
        try:
            questions = list(batch.values())
            answers = dict(zip(batch, zip(questions, self._ask(questions), strict=True), strict=True))
        except Exception:
            log.exception("the remote model failed, and will be asked again")
            answers = {}
            time.sleep(1)  # spares a service that is down
        with self._lock:
            for entity in batch:
                del self._waiting[entity]
            self._answers.update(answers)
            while len(self._answers) > self._most_ids:
                self._answers.popitem(last=False)  # the longest unread, such as the removed
            self._is_busy = False


MOODS = Background(ask_remote_model, neutral=0.5)


@brainhost.input(range=(0, 1))
def boldness(agent: brainhost.Columns) -> list[float]:
    # The thread gets plain values, as `agent` lasts only for this call.
    return MOODS.get(agent.id.tolist(), np.clip(agent.victories, 0, 1000).astype(int).tolist())
