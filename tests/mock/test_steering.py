import numpy as np
import pytest

from brainhost.mock import steering

HERE = np.array([[0.0, 0.0], [3.0, 4.0]])
GOAL = np.array([[3.0, 4.0], [3.0, 4.0]])


def test_seek_and_flee_go_at_full_speed_and_stand_still_on_the_spot():
    assert steering.seek(HERE, GOAL, 10) == pytest.approx(np.array([[6, 8], [0, 0]]))
    assert steering.flee(HERE, GOAL, 10) == pytest.approx(np.array([[-6, -8], [0, 0]]))


def test_arrive_brakes_and_stops_short_of_the_goal():
    position, speeds = np.array([[-30.0, 4.0]]), []
    for _ in range(200):
        velocity = steering.arrive(position, GOAL[:1], speed=5, stop_at=2)
        speeds.append(steering.length(velocity)[0])
        position += velocity * 0.1
    assert position == pytest.approx(np.array([[1, 4]]))
    assert speeds[0] == 5
    assert speeds == sorted(speeds, reverse=True)


def test_separation_parts_only_those_who_are_close():
    push = steering.separation(np.array([[0.0, 0], [1, 0], [9, 0]]), radius=2, speed=4)
    assert push == pytest.approx(np.array([[-2, 0], [2, 0], [0, 0]]))


def test_containment_pushes_inward_near_an_edge():
    push = steering.containment(
        np.array([[1.0, 5], [5, 5], [5, 10]]), np.array([10.0, 10]), margin=2, speed=4
    )
    assert push == pytest.approx(np.array([[2, 0], [0, 0], [0, -4]]))
