"""An answer to a page: the length of its JSON, the JSON, and then the columns that the JSON points at."""

import json
import math
from typing import Any

import numpy as np

_ALIGNMENT = 8  # a typed array must start at a multiple of its element's size
_LARGEST_EXACT = 2**53


def encode(answer: object) -> bytes:
    """What a JavaScript number cannot hold, or JSON cannot write, goes as text."""
    columns: list[bytes] = []

    def plain(part: Any) -> object:
        if isinstance(part, dict):
            return {key: plain(value) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return list(map(plain, part))
        if isinstance(part, float) and not math.isfinite(part):
            return json.dumps(part)
        if isinstance(part, int) and abs(part) > _LARGEST_EXACT:
            return str(part)
        if isinstance(part, np.ndarray):
            start = sum(map(len, columns))
            columns.extend([part.tobytes(), bytes(-part.nbytes % _ALIGNMENT)])
            return {"$column": [part.dtype.str[1:], start, part.size]}
        return part

    text = json.dumps(plain(answer), separators=(",", ":")).encode()
    text += b" " * (-(4 + len(text)) % _ALIGNMENT)
    return b"".join([len(text).to_bytes(4, "little"), text, *columns])
