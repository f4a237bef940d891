"""The example with a trained model and a slow one."""

import runpy
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from brainhost import Game, load
from brainhost.examples import copy_example
from tests.hosting import wait_until


@pytest.fixture
def learned():
    copy_example("learned", Path())
    return SimpleNamespace(**runpy.run_path("learned.py"))


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "learned"]


def test_the_model_repeats_and_predicts_duels_that_it_has_not_seen(learned):
    assert np.array_equal(learned.WEIGHTS, learned.train(*learned.simulate_duels(4000, seed=1)))
    duels, won = learned.simulate_duels(4000, seed=2)
    assert np.mean((learned.predict(duels, learned.WEIGHTS) > 0.5) == won) > 0.8


def test_answers_are_neutral_then_the_latest_and_nothing_waits(learned):
    may_answer, requests = threading.Semaphore(0), []

    def ask(questions):
        requests.append(questions)
        may_answer.acquire()
        return [question * 10 for question in questions]

    cache = learned.Background(ask, neutral=0.5)
    assert [cache.get([7, 8], [1, 2]) for _ in range(3)] == [[0.5, 0.5]] * 3
    may_answer.release()
    wait_until(lambda: cache.get([7, 8], [1, 2]) == [10, 20])
    assert cache.get([7, 8], [1, 3]) == [10, 20]
    may_answer.release()
    wait_until(lambda: cache.get([7, 8], [1, 3]) == [10, 30])
    assert requests == [[1, 2], [3]]


def test_memory_is_bounded(learned):
    cache = learned.Background(list, neutral=-1, most_ids=10)
    for first in range(0, 100, 20):
        cache.get([*range(first, first + 20)], [1] * 20)
        assert len(cache._waiting) <= 10
        wait_until(lambda: not cache._waiting)
    assert list(cache._answers) == [*range(80, 90)]


def test_a_failed_request_is_logged_and_made_again(learned, caplog, monkeypatch):
    monkeypatch.setitem(learned.Background.get.__globals__, "time", SimpleNamespace(sleep=lambda _: None))
    replies = iter([[], [4]])
    cache = learned.Background(lambda _: next(replies), neutral=0.5)
    wait_until(lambda: cache.get([7], [1]) == [4])
    assert caplog.text.count("the remote model failed") == 1


def test_the_answer_changes_a_choice_and_reloads_leave_no_thread(learned):
    def step(time):
        table = {"kind": "knight", "ids": [1], "fields": {"victories": [20]}}
        return game.step({"tick": 1, "time": time, "tables": [table]})["names"]

    game, times = Game(load(".", plugins=["learned.py"])), iter(range(10**6))
    assert step(next(times)) == ["rest"]
    for _ in range(3):
        game.reload(load(".", plugins=["learned.py"]))
        step(next(times))
    wait_until(lambda: "seek_glory" in step(next(times)))
    wait_until(lambda: not workers())
