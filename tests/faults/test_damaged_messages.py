"""Whatever bytes come, the outcome is a reply, or a refusal that leaves the world as it was."""

from random import Random

import msgpack
import numpy as np
import pytest

from brainhost import Game, Limits, RequestError
from brainhost.wire.codec import pack, unpack, unpack_request
from tests.faults.extremes import AUTHORS, DOUBLES, ODD_IDS, WildGame, random_library, seeds

pytestmark = pytest.mark.filterwarnings("error")

SMALL = Limits(
    entities=200, tables=8, kinds=6, fields=16, tags=6, relation_pairs=30, grid_cells=200, events=9
)
STRANGE = [
    *(None, True, False, "", "tags", "paused", "position", "\0é", "x" * 300, b"ids", 2**64 - 1, 0, 3),
    *(
        [],
        [[]],
        [[[]]],
        [None],
        [[1, 2]],
        [[1, 2, 3], [4]],
        [2**64 - 1, -1],
        [[2**64 - 1, -1]],
        [True],
        ["a"],
    ),
    *({}, {"": {}}, {1: 2}, {"at": [], "cells": []}, [{}], msgpack.Timestamp(1), msgpack.Timestamp(2**62)),
    *(msgpack.ExtType(code, bytes(size)) for code in (0, 1, 2, 3, 4, 5, 7, 8) for size in (0, 3, 8, 24)),
    *([np.zeros(2, "f4")], [np.zeros((2, 2), "f4")], [np.zeros(0, "i8")], np.full(2, np.nan, "f4")),
    *DOUBLES,
    *ODD_IDS,
]
HEADERS = [
    b"\xdd\xff\xff\xff\xff",
    b"\xdf\x7f\xff\xff\xff",
    b"\xc9\xff\xff\xff\xff",
    b"\xd6\xff",
    b"\x91" * 2000,
]


def places_in(value):
    """Each is a container and a key. A long array has no more say than a short one."""
    keys = list(value) if isinstance(value, dict) else range(min(len(value), 3))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def misshapen(random, snapshot):
    places = list(places_in(snapshot))
    (container, key), (other, other_key) = random.choices(places, k=2)
    value, way = container[key], random.random()
    if way < 0.1:
        del container[key]
    elif way < 0.2 and isinstance(container, dict):
        container[random.choice(["tags", "paused", "position", "new", 3, None, b"kind"])] = container.pop(key)
    elif way < 0.3 and isinstance(value, list | np.ndarray) and len(value):
        container[key] = random.choice([value[1:], value[::-1]])
    elif way < 0.45:
        container[key] = msgpack.unpackb(pack(other[other_key], packed=way < 0.4))
    else:
        container[key] = random.choice(STRANGE)
    return pack(snapshot, packed=random.random() < 0.8)


def garbled(random, snapshot):
    data = bytearray(pack(snapshot))
    # Most bytes are numbers in columns, and the headers are next to the names.
    letters = [at for at in range(len(data) - 3) if data[at : at + 3].isalpha()]
    at = random.choice(letters) + random.randint(-3, 6)
    other = random.choice(letters)
    new = random.choice([random.randbytes(1), random.randbytes(1), random.choice(HEADERS), data[other:][:20]])
    data[max(at, 0) : at + random.choice([0, 1, 1, 1, len(new), len(data)])] = new
    return bytes(data)


def outcome(game, read, request):
    try:
        return pack(game.step(read(request)))
    except RequestError as error:
        assert error.code in ("bad_message", "too_large")
        pack({"message": str(error)})
        return None


@pytest.mark.parametrize("seed", seeds(8))
def test_a_twin_that_gets_only_the_accepted_messages_gives_the_same_replies(seed):
    """The twin decodes them in Python, where the game has the kernel read the routine ones."""
    random = Random(seed)
    author = AUTHORS[seed % len(AUTHORS)]
    wild = WildGame(random, random_library(random, author))
    game, twin, refusals = Game(wild.library, limits=SMALL), Game(wild.library, limits=SMALL), 0
    for _ in range(60):
        if random.random() < 0.02:
            wild.library = random_library(random, random.choice([author, *AUTHORS]))
            game.reload(wild.library)
            twin.reload(wild.library)
        damage = random.choice([misshapen, misshapen, garbled, lambda _, snapshot: pack(snapshot)])
        request = damage(random, wild.snapshot())
        if (reply := outcome(game, unpack_request, request)) is None:
            refusals += 1
            if random.random() < 0.3:
                assert outcome(twin, unpack, request) is None
        else:
            assert outcome(twin, unpack, request) == reply
            wild.hear(unpack(reply))
            wild.time = max(wild.time, unpack(request)["time"])
        try:
            game.explain(random.choice([random.choice(wild.anyone), random.choice(STRANGE)]))
        except RequestError as error:
            assert error.code == "bad_message"
    assert 0 < refusals < 60
