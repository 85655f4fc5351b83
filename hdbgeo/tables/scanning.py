"""Finding things in bytes."""

from hdbgeo.arrays import Bytes
from hdbgeo.native.kernel import inline
from hdbgeo.native.lanes import BYTE_WIDTH, first_bit, match_bytes

_CR, _LF = b"\r\n"


@inline
def find_byte(data: Bytes, at: int, wanted: int) -> int:
    """The first place from `at` on that holds this ASCII byte, or the data's length."""
    return _find_either(data, at, wanted, wanted)


@inline
def find_line_end(data: Bytes, at: int) -> int:
    """Like `find_byte`, for a carriage return or a line feed."""
    return _find_either(data, at, _CR, _LF)


@inline
def _find_either(data: Bytes, at: int, one: int, other: int) -> int:
    while at + BYTE_WIDTH <= len(data):
        hits = match_bytes(data, at, one) | match_bytes(data, at, other)
        if hits:
            return at + first_bit(hits)
        at += BYTE_WIDTH
    while at < len(data) and data[at] != one and data[at] != other:
        at += 1
    return min(at, len(data))


def line_at(data: bytes, offset: int) -> int:
    """Counted from 1."""
    return 1 + (data.count(b"\n", 0, offset) or data.count(b"\r", 0, offset))
