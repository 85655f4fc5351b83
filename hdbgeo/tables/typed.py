"""Gives a column of text the type that holds every one of its values unchanged."""

from decimal import MAX_PREC, Context
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Bytes, Int32s
from hdbgeo.errors import ignore
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tables.columns import Kind, text_buffers
from hdbgeo.tables.text import NULL_TEXT, as_json, as_text, holds_any

_EXACT_DIGITS = 15  # a float holds every decimal number of this many
_MINUS, _POINT, _ZERO, _NINE = b"-.09"


class Cells(IntEnum):
    """What a column of cells holds. Each includes the ones before it."""

    EMPTY = 0
    INTEGERS = 1
    DECIMALS = 2
    TEXT = 3


_EMPTY, _INTEGERS, _DECIMALS, _TEXT = map(int, Cells)


def classify(column: pa.ChunkedArray) -> Cells:
    """A plain number has no plus sign, exponent or leading zero, and 15 digits before the point."""
    found, endings = Cells.EMPTY, np.zeros(2, np.int32)
    for chunk in column.chunks:
        if found < Cells.TEXT:
            found = max(found, Cells(_classify(*text_buffers(chunk), endings)))
    lengths, is_padded = endings.tolist()
    if found == Cells.DECIMALS and is_padded and lengths.bit_count() > 1 and _merges(column):
        return Cells.TEXT
    return found


def _merges(column: pa.ChunkedArray) -> bool:
    """Whether two cells would become one number, as the ids 1.1 and 1.10 would."""
    cells = pc.unique(column.filter(pc.match_substring(column, ".")))
    return len(pc.unique(pc.utf8_rtrim(cells, "0"))) < len(cells)


def holds_numbers(column: pa.ChunkedArray) -> bool:
    return classify(column) in (Cells.INTEGERS, Cells.DECIMALS)


def empty_to_null(cells: pa.Array) -> pa.Array:
    offsets = text_buffers(cells)[0]
    empty = offsets[1:] == offsets[:-1]
    return pc.if_else(empty, NULL_TEXT, cells) if empty.any() else cells


@kernel
def _classify(offsets: Int32s, data: Bytes, endings: Int32s) -> int:
    """`endings` gathers a bit for each number of decimals, and whether zeros pad any of them."""
    found = _EMPTY
    for index in range(len(offsets) - 1):
        start, stop = offsets[index], offsets[index + 1]
        if start == stop:
            continue
        first = start + (data[start] == _MINUS)
        point = _after_digits(data, first, stop)
        if not 0 < point - first <= _EXACT_DIGITS or (data[first] == _ZERO and point - first > 1):
            return _TEXT
        if point == stop:
            minus_zero = first > start and data[first] == _ZERO
            found = max(found, _DECIMALS if minus_zero else _INTEGERS)
        elif data[point] == _POINT and point + 1 < stop == _after_digits(data, point + 1, stop):
            found = _DECIMALS
            endings[0] |= 1 << min(stop - point, 30)
            endings[1] |= (data[stop - 1] == _ZERO) & (stop - point > 2)
        else:
            return _TEXT
    return found


@inline
def _after_digits(data: Bytes, at: int, stop: int) -> int:
    while at < stop and _ZERO <= data[at] <= _NINE:
        at += 1
    return at


def native_type(column: pa.ChunkedArray, kind: Kind) -> pa.DataType:
    """JSON values of mixed types, nested ones and numbers too long for any type stay JSON."""
    if kind == Kind.NATIVE:
        return column.type
    if kind == Kind.CELL:
        cells = classify(column)
        if cells == Cells.DECIMALS and _floats_hold(column):
            return pa.float64()
        return pa.int64() if cells == Cells.INTEGERS else pa.string()

    initials = set()
    for chunk in column.chunks:
        offsets, data = text_buffers(chunk)
        initials |= set(data[offsets[:-1][offsets[1:] > offsets[:-1]]].tobytes())
    initials -= set(b"n")
    if initials <= set(b'"'):
        return pa.string()
    if initials <= set(b"tf"):
        return pa.bool_()
    if initials <= set(b"-0123456789"):
        numbers = column.filter(pc.not_equal(column, "null")) if _has_nulls(column) else column
        for integer in pa.int64(), pa.uint64():
            try:
                return numbers.cast(integer).type
            except pa.ArrowInvalid:
                continue
        if _floats_hold(numbers):
            return pa.float64()
    return pa.json_()


def _has_nulls(values: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.equal(values, "null")).as_py())


def _floats_hold(numbers: pa.ChunkedArray) -> bool:
    """Whether each number is the one that its nearest float prints as."""
    for chunk in numbers.chunks:
        doubtful = pc.greater(pc.binary_length(chunk), _EXACT_DIGITS)
        if holds_any(chunk, b"eE"):
            doubtful = pc.or_(doubtful, pc.match_substring(pc.ascii_lower(chunk), "e"))
        written = chunk.filter(doubtful)
        differing = written.filter(
            pc.not_equal(written, written.cast(pa.float64()).cast(pa.string()))
        )
        exact = Context(MAX_PREC, traps=[]).create_decimal
        if any(exact(text) != exact(repr(float(text))) for text in differing.to_pylist()):
            return False
    return True


def common_type(types: list[pa.DataType], floats_hold: bool) -> pa.DataType:
    """One type for a column that has these in different files. Text holds anything.

    `floats_hold` says whether its whole numbers are all small enough to be floats.
    """
    known = {kind for kind in types if kind != pa.null()}
    if len(known) == 1:
        return known.pop()
    if known and all(map(pa.types.is_signed_integer, known)):
        return pa.int64()
    if known and all(pa.types.is_floating(k) or pa.types.is_signed_integer(k) for k in known):
        return pa.float64() if floats_hold else pa.json_()
    return pa.json_() if pa.json_() in known else pa.string()


def to_type(array: pa.Array, kind: Kind, target: pa.DataType) -> pa.Array:
    """Convert to `native_type`, or to one that it widens to."""
    if kind == Kind.NATIVE and array.type == target:
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), target)
    if kind == Kind.NATIVE and target in (pa.int64(), pa.float64()):
        return array.cast(target)  # refuses an integer that no float holds
    if target == pa.json_():
        is_number = kind == Kind.CELL and holds_numbers(pa.chunked_array([array]))
        text = empty_to_null(array) if is_number else as_json(array, kind, ignore)
        return pa.ExtensionArray.from_storage(target, text)
    text = as_text(array, kind, ignore)
    return text if target == pa.string() else empty_to_null(text).cast(target)
