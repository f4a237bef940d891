"""The hand-written msgpack reader, against Python's msgpack and the golden messages."""

import base64
import json
import os
import struct
from pathlib import Path

import msgpack
import numpy as np
import pytest

from brainhost.wire import codec
from tests.client.scripted_host import plain
from tests.csharp.puppet import GameError
from tests.csharp.scripted_host import decisions, start
from tests.csharp.toolchain import ROOT

SIZES = [0, 1, 15, 16, 31, 32, 255, 256, 65535, 65536]
ELEMENT_BYTES = {1: 4, 2: 8, 3: 8, 4: 12, 5: 1, 6: 4, 7: 8}


def as_echoed(value):
    """How Puppet.cs sends back a value that it has decoded."""
    if isinstance(value, msgpack.Timestamp):
        return {"$other": -1, "data": as_echoed(value.to_bytes())}
    if isinstance(value, msgpack.ExtType):
        if value.code in ELEMENT_BYTES and len(value.data) % ELEMENT_BYTES[value.code] == 0:
            return plain(codec.unpack(msgpack.packb({"column": value})))["column"]
        return {"$other": value.code, "data": as_echoed(value.data)}
    if isinstance(value, bytes):
        return {"$binary": base64.b64encode(value).decode()}
    if isinstance(value, int) and value >= 2**63:
        return {"$uint64": value - 2**64}
    if isinstance(value, list):
        return [as_echoed(item) for item in value]
    if isinstance(value, dict):
        return {key: as_echoed(item) for key, item in value.items()}
    return value


def own_vectors():
    edges = [2**bits + step for bits in (0, 5, 7, 8, 15, 16, 31, 32, 63) for step in (-1, 0, 1)]
    values = [None, True, False, *edges, *(-edge for edge in edges if edge <= 2**63), 2**64 - 1]
    values += [
        0.1,
        -1e300,
        float("inf"),
        "İı é 漢字 🐺",
        {"a": [{"b": [None]}], 3: {}},
        msgpack.Timestamp(2**35, 7),
    ]
    for size in SIZES:
        values += ["x" * size, b"\xfe" * size, [1] * size, dict.fromkeys(range(size), 2)]
    values += [msgpack.ExtType(42, b"\x01" * size) for size in (*SIZES, 2, 4, 8)]
    values += [msgpack.ExtType(code, bytes(range(200, 224))) for code in ELEMENT_BYTES]
    values.append(msgpack.ExtType(2, b"odd"))
    yield from ((msgpack.packb(value), value) for value in values)
    yield msgpack.packb(-0.25, use_single_float=True), -0.25
    # Python always picks the shortest form, and other writers need not.
    for marker, layout in zip(range(0xCC, 0xD4), "BHIQbhiq", strict=True):
        yield struct.pack(f">B{layout}", marker, 5), 5


def suite_vectors():
    """The cases of kawanet/msgpack-test-suite, if BRAINHOST_MSGPACK_SUITE names its JSON file."""
    path = os.environ.get("BRAINHOST_MSGPACK_SUITE")
    groups = json.loads(Path(path).read_text(encoding="utf-8")).values() if path else []

    def unhex(text):
        return bytes.fromhex(text.replace("-", ""))

    convert = {
        "bignum": int,
        "binary": unhex,
        "timestamp": lambda pair: msgpack.Timestamp(*pair),
        "ext": lambda pair: msgpack.ExtType(pair[0], unhex(pair[1])),
    }
    for case in (case for group in groups for case in group):
        kind = "bignum" if "bignum" in case else next(key for key in case if key != "msgpack")
        value = convert[kind](case[kind]) if kind in convert else case[kind]
        yield from ((unhex(encoded), value) for encoded in case["msgpack"])


def test_every_form_decodes_and_can_be_skipped(game):
    for data, value in [*own_vectors(), *suite_vectors()]:
        assert game.do("decode", data) == as_echoed(value), data[:16].hex()
        assert game.do("skip", data), data[:16].hex()


def test_golden_messages_decode(game):
    def expand(value):
        if "$ext" not in value:
            return value
        return np.array(value["values"], "f4" if value["$ext"] in (1, 3, 4) else None).tolist()

    types = set()
    for path in sorted((ROOT / "protocol" / "golden").glob("*.msgpack")):
        message = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"), object_hook=expand)
        assert game.do("decode", path.read_bytes()) == message, path.name
        types.add(message["type"])
        if message["type"] not in ("welcome", "decisions", "explanation", "error"):
            continue
        reply = game.do("reply", path.read_bytes())
        assert (reply["type"], reply["has_schema"]) == (message["type"], "schema" in message), path.name
        assert reply["notices"] == [notice["message"] for notice in message.get("notices", [])]
        if message["type"] == "decisions":
            began, ended = message["started"], message["stopped"]
            names = [message["names"][index] for index in began["name"]]
            scores = np.array(began["score"], "f4").tolist()
            rows = zip(began["run"], began["agent"], names, began["target"], scores, strict=True)
            assert reply["started"] == [list(row) for row in rows], path.name
            assert reply["stopped"] == [list(row) for row in zip(ended["run"], ended["agent"], strict=True)]
    assert types >= {"hello", "welcome", "snapshot", "decisions"}


def test_reply_columns_may_have_any_fitting_type(game):
    for integers, numbers in [("<i8", "<f4"), ("<i4", "<f8"), ("u1", "u1")]:
        reply = decisions(1, [start(9, 200, "eat", 7)], later_addition={"a": [1, b"2"]}, notices=None)
        for key in ("run", "agent", "name", "target"):
            reply["started"][key] = np.array(reply["started"][key], integers)
        reply["started"]["score"] = np.array([3], numbers)
        assert game.do("reply", codec.pack(reply))["started"] == [[9, 200, "eat", 7, 3]]


def test_bad_bytes_are_refused_with_their_place(game):
    whole = msgpack.packb(decisions(1, [start(1, 1, "walk", args={"to": [1.5, 2.5]})]))
    for length in range(len(whole)):
        with pytest.raises(GameError, match=f"cut short at byte {length}$"):
            game.do("reply", whole[:length])
    for data, words in [
        (b"\x91\xc1", "expected msgpack near byte 2"),
        (b"\xdd\xff\xff\xff\xff", "cut short"),
        (b"\x91" * 100_000 + b"\x00", "levels of nesting"),
    ]:
        with pytest.raises(GameError, match=words):
            game.do("decode", data)
