"""Finding things in bytes."""

from hdbgeo.arrays import Bytes
from hdbgeo.native.kernel import inline
from hdbgeo.native.lanes import WIDTH, bits, first_bit, load

_CR, _LF = b"\r\n"


@inline
def find_byte(data: Bytes, at: int, wanted: int) -> int:
    """The first place from `at` on that holds this ASCII byte, or the data's length."""
    while at < len(data):
        hits = bits(load(data, at, min(at + WIDTH, len(data)), 0.0) == wanted)
        if hits:
            return at + first_bit(hits)
        at += WIDTH
    return len(data)


@inline
def find_line_end(data: Bytes, at: int) -> int:
    """Like `find_byte`, for a carriage return or a line feed."""
    while at < len(data):
        part = load(data, at, min(at + WIDTH, len(data)), 0.0)
        hits = bits((part == _CR) | (part == _LF))
        if hits:
            return at + first_bit(hits)
        at += WIDTH
    return len(data)


def line_at(data: bytes, offset: int) -> int:
    """Counted from 1."""
    return 1 + (data.count(b"\n", 0, offset) or data.count(b"\r", 0, offset))
