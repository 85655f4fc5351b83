"""Finding things in bytes."""

from hdbgeo.native.kernel import Array, inline
from hdbgeo.native.lanes import WIDTH, bits, first_bit, load


@inline
def find_byte(data: Array, at: int, wanted: int) -> int:
    """The first place from `at` on that holds this ASCII byte, or the data's length."""
    while at < len(data):
        hits = bits(load(data, at, min(at + WIDTH, len(data)), 0.0) == wanted)
        if hits:
            return at + first_bit(hits)
        at += WIDTH
    return len(data)


def line_at(data: bytes, offset: int) -> int:
    """Counted from 1."""
    return 1 + (data.count(b"\n", 0, offset) or data.count(b"\r", 0, offset))
