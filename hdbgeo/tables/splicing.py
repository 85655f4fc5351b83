"""Puts the pieces of each row's text together. Arrow's own join takes five times as long."""

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Bytes, Int32s, Int64s
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.native.lanes import BYTE_WIDTH, copy_bytes
from hdbgeo.tables.columns import bytes_of, text_buffers

Pieces = list[pa.Array | str]  # an array has a text for each row; a string is the same in all
SPARE = " " * BYTE_WIDTH  # must follow the last text that `append` reads or writes


def spliced(pieces: Pieces, rows: int) -> Bytes:
    """All rows, end to end. No piece may hold a null."""
    merged: Pieces = []
    for piece in pieces:  # the time goes by their number, so strings that meet are made one
        if merged and isinstance(piece, str) and isinstance(merged[-1], str):
            merged[-1] += piece
        else:
            merged.append(piece)
    is_fixed = np.array([isinstance(piece, str) for piece in merged])
    arrays = [piece for piece in merged if not isinstance(piece, str)]
    fixed = pa.array([*(piece for piece in merged if isinstance(piece, str)), SPARE], pa.string())
    size = sum(len(bytes_of(array)) for array in arrays) + rows * len(bytes_of(fixed[:-1]))
    firsts = np.where(
        is_fixed, rows * len(arrays) + np.cumsum(is_fixed) - 1, rows * (np.cumsum(~is_fixed) - 1)
    )
    text, texts = np.empty(size + len(SPARE), np.int8), pa.concat_arrays([*arrays, fixed])
    _splice(rows, firsts, (~is_fixed).astype(np.int64), *text_buffers(texts), text)
    return text[:size]


@kernel
def _splice(
    rows: int, firsts: Int64s, steps: Int64s, offsets: Int32s, data: Bytes, text: Bytes
) -> None:
    length = 0
    for row in range(rows):
        for piece in range(len(firsts)):
            index = firsts[piece] + row * steps[piece]
            length = append(text, length, data, offsets[index], offsets[index + 1])


@inline
def append(text: Bytes, length: int, data: Bytes, start: int, stop: int) -> int:
    """Returns the new length. It copies too much, which the next piece then overwrites."""
    at, end = length, length + stop - start
    while True:
        copy_bytes(text, at, data, start + at - length)
        at += BYTE_WIDTH
        if at >= end:
            return end
