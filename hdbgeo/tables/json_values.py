"""Splits JSON objects and arrays into columns of their values, exactly as those were written.

Decoding would change numbers and take a Python object for each value. The JSON is already known to
be valid, so finding the commas is all that it takes.
"""

from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Bytes, Int32s, Int64s, UInt16s
from hdbgeo.errors import InputError
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tables.columns import (
    MOST_COLUMNS,
    MOST_DEPTH,
    Column,
    Kind,
    bytes_of,
    columns_of,
    field_of,
    table_of,
    text_buffers,
)
from hdbgeo.tables.scanning import find_byte
from hdbgeo.tables.text import NULL_TEXT

_QUOTE, _BACKSLASH, _COMMA, _SPACE = b'"\\, '
_BRACE, _BRACKET, _END_BRACE, _END_BRACKET = b"{[}]"


class _Children(NamedTuple):
    """Each child has four spans of text: its key, a gap, its value and a gap."""

    spans: pa.Array
    row: Int32s  # of each child
    first: Int32s  # for each row, its first child; then their count

    def values(self, children: Int32s | Int64s, rows: int) -> pa.Array:
        """A column with these children in their rows, and null in the others."""
        span = np.full(rows, -1, np.int32)
        span[self.row[children]] = 4 * children + 2
        return self.spans.take(pa.array(span, mask=span < 0) if span.min() < 0 else span)


def members(objects: pa.Array, only: str | None = None) -> dict[str, pa.Array]:
    """A column for each key, or for one. It is null in rows that lack the key or are no objects."""
    children = _split(objects, _BRACE)
    keys, codes = _keys(children)
    by_key = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    return {
        key: children.values(by_key[code], len(objects))
        for code, key in enumerate(keys)
        if only in (None, key)
    }


def member(objects: pa.Array, key: str) -> pa.Array:
    found = members(objects, key)
    return found[key] if found else pa.nulls(len(objects), pa.string())


def count_keys(objects: pa.Array) -> tuple[list[str], int]:
    """The different keys, and how many values they have in all."""
    keys, codes = _keys(_split(objects, _BRACE))
    return keys, len(codes)


def _keys(children: _Children) -> tuple[list[str], UInt16s]:
    """The different keys, and which of them each child has."""
    spans = np.arange(0, 4 * len(children.row), 4, dtype=np.int32)
    keys = children.spans.take(spans).dictionary_encode()
    if len(keys.dictionary) > MOST_COLUMNS:
        raise InputError(f"it has more than {MOST_COLUMNS:,} different keys")
    # One key can be spelled in several ways, with and without escapes.
    number: dict[str, int] = {}
    spelled = [
        number.setdefault(msgspec.json.decode(k), len(number)) for k in keys.dictionary.to_pylist()
    ]
    return list(number), np.array(spelled, np.uint16)[keys.indices.to_numpy()]


def unpacked(table: pa.Table) -> pa.Table:
    """With a column for each key of a packed one.

    Where rows have a few keys each out of very many, such columns are nearly all null. So they
    are made only for those who need them.
    """
    columns = columns_of(table)
    for index, column in enumerate(columns):
        if column.kind == Kind.PACKED:
            keys = members(column.values.combine_chunks())
            own = [(field_of(key, Kind.JSON), values) for key, values in keys.items()]
            return table_of([*columns[:index], *own, *columns[index + 1 :]], table.num_rows)
    return table


def json_in(column: Column) -> pa.ChunkedArray:
    """Text as the JSON values that it holds, each on one line; null where it holds none."""
    decode = msgspec.json.Decoder(msgspec.Raw).decode

    def is_json(text: str | None) -> bool:
        try:
            return bool(text and decode(text))
        except (msgspec.DecodeError, RecursionError):
            return False

    def checked(text: pa.Array) -> pa.Array:
        text = pc.utf8_trim(text.cast(pa.string()), " \t\r\n")
        valid = pa.array(map(is_json, text.to_pylist()), pa.bool_())
        # A null may keep its bytes, and `_split` would take those for JSON.
        text = pc.replace_substring_regex(pc.if_else(valid, text, ""), r"[\r\n]", " ")
        return pc.if_else(valid, text, NULL_TEXT)

    return column.each_chunk(checked)


def elements(arrays: pa.Array, most: int) -> tuple[list[pa.Array], Int32s]:
    """A column for each of the first few elements, and each array's length."""
    children = _split(arrays, _BRACKET)
    lengths = np.diff(children.first)
    chosen = (children.first[:-1][lengths > index] + index for index in range(most))
    return [children.values(those, len(arrays)) for those in chosen], lengths


def _split(values: pa.Array, opening: int) -> _Children:
    offsets, data = text_buffers(values)
    room = np.count_nonzero(bytes_of(values) == _COMMA) + len(values)
    bounds, first = np.empty(4 * room + 1, np.int32), np.empty(len(offsets), np.int32)
    if _find_children(offsets, data, opening, bounds, first) > MOST_DEPTH:
        raise InputError(f"it nests values more than {MOST_DEPTH} deep")
    bounds[4 * first[-1]] = offsets[-1]
    spans = pa.StringArray.from_buffers(4 * first[-1], pa.py_buffer(bounds), pa.py_buffer(data))
    return _Children(
        spans, np.repeat(np.arange(len(values), dtype=np.int32), np.diff(first)), first
    )


@kernel
def _find_children(
    offsets: Int32s, data: Bytes, opening: int, bounds: Int32s, first: Int32s
) -> int:
    """Returns the greatest depth."""
    count = deepest = 0
    for row in range(len(offsets) - 1):
        first[row] = count
        at, stop = offsets[row], offsets[row + 1]
        if at == stop or data[at] != opening:
            continue
        at = _after_space(data, at + 1)
        while at < stop - 1:
            bounds[4 * count] = bounds[4 * count + 1] = at
            if opening == _BRACE:
                at = bounds[4 * count + 1] = _after_string(data, at)
                at = _after_space(data, _after_space(data, at) + 1)
            bounds[4 * count + 2] = at
            at, depth = _after_value(data, at)
            bounds[4 * count + 3] = at
            count, deepest = count + 1, max(deepest, depth)
            at = _after_space(data, at)
            if data[at] == _COMMA:
                at = _after_space(data, at + 1)
    first[len(first) - 1] = count
    return deepest


@inline
def _after_space(data: Bytes, at: int) -> int:
    while 0 < data[at] <= _SPACE:
        at += 1
    return at


@inline
def _after_string(data: Bytes, at: int) -> int:
    while True:
        at = before = find_byte(data, at + 1, _QUOTE)
        while data[before - 1] == _BACKSLASH:
            before -= 1
        if (at - before) % 2 == 0:
            return at + 1


@inline
def _after_value(data: Bytes, at: int) -> tuple[int, int]:
    """Where the value ends, and how deep it nests."""
    depth = deepest = 0
    while True:
        byte = data[at]
        if byte == _QUOTE:
            at = _after_string(data, at)
            continue
        if (byte == _BRACE) | (byte == _BRACKET):
            depth += 1
            deepest = max(deepest, depth)
        elif (byte == _END_BRACE) | (byte == _END_BRACKET):
            if depth == 0:
                return at, deepest
            depth -= 1
        elif depth == 0 and (byte == _COMMA or byte <= _SPACE):
            return at, deepest
        at += 1
