"""The addon's own msgpack, against Python's."""

import json
import math
import os
import struct
from pathlib import Path

import msgpack
import numpy as np
import pytest

from brainhost.wire import codec
from tests.client.scripted_host import plain
from tests.hosting import free_endpoint

GOLDEN = Path(__file__).parents[2] / "protocol/golden"

# Spells out a decoded value with its types, and a float by its bits, so that JSON loses nothing.
SPELL = """
    var source := '''extends Node
    func spell(v):
        if v is Dictionary:
            return {"map": v.keys().map(func(k): return [spell(k), spell(v[k])])}
        if v is Array:
            return v.map(spell)
        if v is float:
            return {"float": PackedFloat64Array([v]).to_byte_array().hex_encode()}
        if v is PackedByteArray:
            return {"bytes": v.hex_encode()}
        if typeof(v) > TYPE_ARRAY:
            return {type_string(typeof(v)): v.to_byte_array().hex_encode()}
        return v
    '''.replace("\\n    ", "\\n")
    kept.speller = node_with(source)
    tree.root.add_child(kept.speller)
"""
COLUMNS = {
    1: ("PackedFloat32Array", "<f4", 4),
    2: ("PackedInt64Array", "<i8", 8),
    3: ("PackedVector2Array", "<f4", 8),
    4: ("PackedVector3Array", "<f4", 12),
    5: ("bytes", "u1", 1),
    6: ("PackedInt32Array", "<i4", 4),
    7: ("PackedFloat64Array", "<f8", 8),
}


def spell(value):
    if isinstance(value, msgpack.ExtType):
        return spell_ext(value.code, value.data)
    if isinstance(value, dict):
        return {"map": [[spell(key), spell(item)] for key, item in value.items()]}
    if isinstance(value, list):
        return [spell(item) for item in value]
    if isinstance(value, float) or (isinstance(value, int) and value >= 2**63):
        return {"float": struct.pack("<d", value).hex()}
    return {"bytes": value.hex()} if isinstance(value, bytes) else value


def spell_ext(code, data):
    if code in COLUMNS and len(data) % COLUMNS[code][2] == 0:
        return {COLUMNS[code][0]: data.hex()}
    return spell({"ext": code, "data": data})


@pytest.fixture
def game(play):
    game = play(free_endpoint(), lockstep=True)
    game.run(SPELL)
    return game


def decode(game, messages):
    """What Godot makes of each message: its spelling, or the reader's complaint."""
    return game.run(f"""
        var reader := Reader.new()
        var results := []
        for text: String in {json.dumps([message.hex() for message in messages])}:
            var value = reader.decode(text.hex_decode())
            results.append({{"problem": reader.problem}} if reader.problem else kept.speller.spell(value))
        return results
    """)


def own_cases():
    edges = [
        sign * 2**bits + step
        for bits in (0, 5, 7, 8, 15, 16, 31, 32, 53, 63)
        for sign in (1, -1)
        for step in (-1, 0)
    ]
    values = [None, True, False, *(edge for edge in edges if edge >= -(2**63)), 2**64 - 1]
    values += [0.0, -0.0, 0.1, -1e300, 5e-324, math.inf, "é€😀", {"a": [{}, [], {1: None}]}]
    for size in (0, 1, 15, 16, 31, 32, 255, 256, 65535, 65536):
        values += ["x" * size, b"\x07" * size, [None] * size, [None] * size + [size]]
    values += [dict.fromkeys(map(str, range(size)), 1) for size in (15, 16)]
    for size in (0, 1, 2, 4, 8, 16, 24, 264, 65544):
        values += [
            msgpack.ExtType(code, b"\x01\x02\x03"[: code % 3 + 1].ljust(size, b"\x3f")[:size])
            for code in range(9)
        ]
    cases = [(msgpack.packb(value), spell(value)) for value in values]
    return [
        *cases,
        (msgpack.packb(-1.5, use_single_float=True), spell(-1.5)),
        (b"\xdf\0\0\0\1\1\2", spell({1: 2})),
    ]


def suite_cases(path):
    """Cases from a file in the format of the msgpack-test-suite project."""

    def unhex(text):
        return bytes.fromhex(text.replace("-", ""))

    for group in json.loads(Path(path).read_text(encoding="utf-8")).values():
        for case in group:
            for data in map(unhex, case["msgpack"]):
                if "timestamp" in case:
                    expected = spell_ext(-1, msgpack.Timestamp(*case["timestamp"]).to_bytes())
                elif "ext" in case:
                    expected = spell_ext(case["ext"][0], unhex(case["ext"][1]))
                elif "binary" in case:
                    expected = spell(unhex(case["binary"]))
                elif "number" in case or "bignum" in case:
                    number = case["number"] if "number" in case else int(case["bignum"])
                    expected = spell(float(number) if data[0] in (0xCA, 0xCB) else number)
                else:
                    expected = spell(next(value for key, value in case.items() if key != "msgpack"))
                yield data, expected


def test_every_type_decodes(game):
    cases = own_cases()
    if suite := os.environ.get("BRAINHOST_MSGPACK_SUITE"):
        cases += suite_cases(suite)
        print(f"{len(cases) - len(own_cases())} encodings from {suite}")
    for (data, expected), result in zip(cases, decode(game, [data for data, _ in cases]), strict=True):
        # As text, since True == 1 in Python.
        assert json.dumps(result) == json.dumps(expected), data[:20].hex()


def test_golden_messages_decode(game):
    def from_json(value):
        if value.keys() != {"$ext", "values"}:
            return value
        return msgpack.ExtType(value["$ext"], np.array(value["values"], COLUMNS[value["$ext"]][1]).tobytes())

    paths = sorted(GOLDEN.glob("*.msgpack"))
    assert paths
    for path, result in zip(paths, decode(game, [path.read_bytes() for path in paths]), strict=True):
        expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"), object_hook=from_json)
        assert result == spell(expected), path.name


def test_broken_messages_are_refused_with_a_reason(game):
    whole = codec.pack(
        {"key": ["text", 1.5, -70000, b"ab", np.arange(3, dtype="<f4"), {"x" * 40: [None] * 20}]}
    )
    cut = [whole[:size] for size in range(1, len(whole))] + [b"\xdd\xff\xff\xff\xff", b"\xdb\xff\xff\xff\xff"]
    assert all("ends too soon" in result["problem"] for result in decode(game, cut))
    problems = [
        result["problem"] for result in decode(game, [b"\xc1", b"\x01\x02", b"\x91" * 5000 + b"\x01"])
    ]
    assert [problem.split(" (")[0] for problem in problems] == [
        "0xc1 is not a type",
        "bytes follow the value",
        "it nests deeper than 64",
    ]


def test_what_godot_encodes_python_reads(game):
    scalars = [None, True, False, 0, 127, 128, -32, -33, 2**63 - 1, -(2**62), 0.1, "", "é" * 16, "x" * 70000]
    value = {"scalars": scalars, "long": list(range(16)), "map": dict.fromkeys("abcdefghijklmnop", 1)}
    encoded = game.run(f"""
        var value := {json.dumps(value)}
        value["vectors"] = [Vector2(1, 2), Vector3i(3, 4, 5), &"name", PackedStringArray(["a"])]
        value["columns"] = [
            PackedFloat32Array([0.5]), PackedInt64Array([-(1 << 40)]), PackedVector2Array([Vector2(1, 2)]),
            PackedVector3Array([Vector3(1, 2, 3)]), PackedByteArray([255]), PackedInt32Array([-7]),
            PackedFloat64Array([0.1]), PackedInt64Array()]
        return Writer.new().encode(value).hex_encode()
    """)
    assert plain(codec.unpack(bytes.fromhex(encoded))) == {
        **value,
        "vectors": [[1, 2], [3, 4, 5], "name", ["a"]],
        "columns": [[0.5], [-(2**40)], [[1, 2]], [[1, 2, 3]], [255], [-7], [0.1], []],
    }
