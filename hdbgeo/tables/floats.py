"""Floats as the shortest text that reads back the same.

Arrow finds that for any float, but slowly. Positions, lengths and most scores have few decimals,
and those are written here, digit by digit.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Bools, Bytes, Floats, Int32s
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tables.columns import text_buffers
from hdbgeo.tables.splicing import SPARE, append

_DECIMALS = 9
_SCALE = 10**_DECIMALS
# Below, Arrow writes an exponent. Above, they may have over 15 digits, which a float can confuse.
_LEAST, _MOST = 1e-6, 1e6
_MOST_BYTES = 17
_LOW_BITS = 2**52 - 1
_MINUS, _POINT, _ZERO = b"-.0"


def float_text(array: pa.Array, marks_whole: bool) -> pa.Array:
    """For float64. With `marks_whole`, a whole number gets ".0", to stay a float."""
    values = np.ascontiguousarray(array.to_numpy(zero_copy_only=False))
    is_long = np.empty(len(values), bool)
    _find_long(values, is_long)
    if is_long.all():
        return _by_arrow(array, marks_whole)
    rest = _by_arrow(pa.array(values[is_long]), marks_whole) if is_long.any() else pa.array([""])
    others = text_buffers(pa.concat_arrays([rest, pa.array([SPARE])]))
    offsets = np.empty(len(values) + 1, np.int32)
    text = np.empty(_MOST_BYTES * len(values) + len(others[1]), np.int8)
    _write(values, is_long, *others, marks_whole, offsets, text)
    valid = array.is_valid().buffers()[1] if array.null_count else None
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(text[: offsets[-1]])]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def _by_arrow(array: pa.Array, marks_whole: bool) -> pa.Array:
    text = array.cast(pa.string())
    if not marks_whole:
        return text
    values = array.to_numpy(zero_copy_only=False)
    with np.errstate(invalid="ignore"):  # from 1e10 on, Arrow writes an exponent
        is_whole = (values == np.floor(values)) & (np.abs(values) < 1e10)
    if is_whole.any():
        return pc.binary_join_element_wise(text, pc.if_else(is_whole, ".0", ""), "")
    return text


@kernel
def _find_long(values: Floats, is_long: Bools) -> None:
    for row in range(len(values)):
        size = abs(values[row])
        is_short = (size >= _LEAST) & (size < _MOST) & (np.rint(size * _SCALE) / _SCALE == size)
        is_long[row] = not (is_short | (1 / values[row] == np.inf) & (size == 0))  # 0, but not -0


@kernel
def _write(
    values: Floats,
    is_long: Bools,
    bounds: Int32s,
    others: Bytes,
    marks_whole: bool,
    offsets: Int32s,
    text: Bytes,
) -> None:
    """`others` has the text of the long values, in their order."""
    length = other = offsets[0] = 0
    for row in range(len(values)):
        if is_long[row]:
            length = append(text, length, others, bounds[other], bounds[other + 1])
            other += 1
        else:
            length = _append_short(text, length, values[row], marks_whole)
        offsets[row + 1] = length


@inline
def _append_short(text: Bytes, length: int, value: float, marks_whole: bool) -> int:
    text[length] = _MINUS
    length += value < 0
    # The mask changes nothing. It shows that no number is negative, so that dividing is quick.
    steps = int(np.rint(abs(value) * _SCALE)) & _LOW_BITS
    whole, fraction = steps // _SCALE, steps % _SCALE
    point = length + 1
    for power in (10, 100, 1000, 10_000, 100_000):
        point += whole >= power
    for place in range(point - length):
        text[point - 1 - place], whole = _ZERO + whole % 10, whole // 10
    text[point], text[point + 1] = _POINT, _ZERO
    if not fraction:
        return point + 2 if marks_whole else point
    end = point
    for place in range(_DECIMALS):  # from the last, so that trailing zeros can be left out
        digit, fraction = fraction % 10, fraction // 10
        text[point + _DECIMALS - place] = _ZERO + digit
        end = max(end, point + _DECIMALS - place + 1 if digit else 0)
    return end
