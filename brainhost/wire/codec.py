"""msgpack, with the protocol's packed columns as NumPy arrays."""

from collections.abc import Mapping
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from brainhost.errors import RequestError, bad_message
from brainhost.kernel.intake import find_tables
from brainhost.world.snapshot import EncodedTables

PROTOCOL = 1
DEFAULT_ENDPOINT = "tcp://127.0.0.1:5570"
TOKEN_VARIABLE = "BRAINHOST_TOKEN"

_ELEMENTS: dict[int, np.dtype[Any]] = {
    1: np.dtype("<f4"),
    2: np.dtype("<i8"),
    3: np.dtype(("<f4", (2,))),
    4: np.dtype(("<f4", (3,))),
    5: np.dtype("u1"),
    6: np.dtype("<i4"),
    7: np.dtype("<f8"),
}
_EXT_TYPES = {(element.base, element.shape): code for code, element in _ELEMENTS.items()}
_NIL = b"\xc0"
_FAULTS = (ValueError, TypeError, msgpack.UnpackException)
_CAUSES: dict[type[Exception], str] = {
    msgpack.OutOfData: "it ends in the middle of a value",
    msgpack.ExtraData: "more bytes follow its first value",
    msgpack.FormatError: "it has a byte that starts no value",
    msgpack.StackError: "it is nested too deep",
    UnicodeDecodeError: "a string is not UTF-8",
}


def pack(message: Mapping[str, Any], *, packed: bool = True) -> bytes:
    """NumPy arrays become ext columns, or plain arrays unless `packed`."""
    data: bytes = msgpack.packb(message, default=_to_ext if packed else np.ndarray.tolist)
    return data


def unpack(data: bytes | memoryview) -> dict[str, Any]:
    """Ext columns become read-only NumPy arrays."""
    try:
        # Unpacking allocates what each header claims. Skipping allocates nothing, and finds false claims.
        rehearsal = msgpack.Unpacker(max_buffer_size=len(data) + 1)
        rehearsal.feed(data)
        rehearsal.skip()
    except _FAULTS as error:
        raise _refusal(data, error) from None
    if not isinstance(message := _decoded(data), dict):
        raise bad_message("the message must be a msgpack map with a 'type'")
    return message


def unpack_request(data: bytes | memoryview) -> dict[str, Any]:
    """As `unpack`, but it leaves an array of tables encoded."""
    if not (span := find_tables(data)):
        return unpack(data)
    view, (start, end) = memoryview(data), span
    message: dict[str, Any] = _decoded(b"".join((view[:start], _NIL, view[end:])))
    message["tables"] = EncodedTables(view[start:end], _decoded)
    return message


def _decoded(data: bytes | memoryview) -> Any:
    """Its headers must have been checked."""
    try:
        return msgpack.unpackb(data, ext_hook=_from_ext, strict_map_key=False)
    except _FAULTS as error:
        raise _refusal(data, error) from None


def _refusal(data: bytes | memoryview, error: Exception) -> RequestError:
    is_text = bytes(data[:1]) in (b"{", b"[")
    cause = "it looks like JSON" if is_text else _CAUSES.get(type(error), str(error))
    return bad_message(f"the message is not valid msgpack: {cause}")


def _to_ext(column: NDArray[Any]) -> msgpack.ExtType:
    # Past ExtType's own checks, which take longer than all the rest.
    return tuple.__new__(msgpack.ExtType, (_EXT_TYPES[column.dtype, column.shape[1:]], column.tobytes()))


def _from_ext(code: int, data: bytes) -> NDArray[Any] | RequestError:
    # An unreadable value is returned, not raised: under a key that nobody reads it does no harm.
    element = _ELEMENTS.get(code)
    if element is None:
        return bad_message(f"has ext type {code}, but packed columns use types 1 to 7")
    if len(data) % element.itemsize:
        return bad_message(f"has {len(data)} bytes, but ext type {code} takes {element.itemsize} an element")
    return np.frombuffer(data, element)
