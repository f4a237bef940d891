"""What a program that embeds games relies on, beside the ticks."""

import pickle

import pytest

from brainhost import Limits, RequestError


def test_a_refusal_can_leave_a_process_pool():
    error = pickle.loads(pickle.dumps(RequestError("too_large", "why")))
    assert (error.code, str(error)) == ("too_large", "why")


@pytest.mark.parametrize(
    "limit", [{"entities": 0}, {"games": "9"}, {"tags": True}, {"nesting": 201}, {"grid_cells": 2**29}]
)
def test_a_limit_takes_only_what_its_flag_does(limit):
    with pytest.raises(ValueError, match=f"'{next(iter(limit))}' must be an int from 1 to"):
        Limits(**limit)
