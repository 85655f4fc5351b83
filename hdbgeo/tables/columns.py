"""How a table carries values unchanged from one format to another.

A value from a text format stays text until it is written. The field's metadata says which kind.
"""

from collections.abc import Callable, Iterable
from enum import Enum
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Bytes, Int32s, Int64s

MOST_COLUMNS = 20_000
MOST_DEPTH = 200
MOST_RECORD_BYTES = 32 << 20


class Kind(Enum):
    NATIVE = b""  # the Arrow type says it all
    CELL = b"cell"  # of a CSV file: text, unless the whole column holds plain numbers
    JSON = b"json"  # a JSON value as it was written; null where the key was absent
    MEMBER = b"member"  # the same, but it stood beside a feature's properties, as `id` does
    PACKED = b"packed"  # a JSON object with all of a row's properties; see `json_values.unpacked`


class Column(NamedTuple):
    field: pa.Field
    values: pa.ChunkedArray

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def kind(self) -> Kind:
        return kind_of(self.field)

    def each_chunk(self, convert: Callable[[pa.Array], pa.Array]) -> pa.ChunkedArray:
        """As text. A whole column may hold more of it than one array can."""
        return pa.chunked_array(map(convert, self.values.chunks), pa.string())


def field_of(name: str, kind: Kind) -> pa.Field:
    return pa.field(name, pa.string(), metadata={b"hdbgeo": kind.value})


def kind_of(field: pa.Field) -> Kind:
    return Kind((field.metadata or {}).get(b"hdbgeo", b""))


def table_of(columns: Iterable[tuple[pa.Field, pa.Array | pa.ChunkedArray]], rows: int) -> pa.Table:
    """Unlike pyarrow's constructors, this keeps the row count when there are no columns."""
    pairs = list(columns)
    if not pairs:
        return pa.table([pa.nulls(rows)], [""]).select([])
    return pa.Table.from_arrays(
        [array for _, array in pairs], schema=pa.schema(f for f, _ in pairs)
    )


def columns_of(table: pa.Table) -> list[Column]:
    return list(map(Column, table.schema, table.columns))


def free_name(name: str, taken: Callable[[str], bool]) -> str:
    """The name itself, or else the first of name_1, name_2 and so on that is not taken."""
    names = (f"{name}_{number}" if number else name for number in count())
    return next(candidate for candidate in names if not taken(candidate))


def distinct_names(names: list[str], key: Callable[[str], str] = str) -> list[str]:
    """The first use of a name keeps it."""
    taken, seen, result = set(map(key, names)), set(), []
    for name in names:
        if key(name) in seen:
            name = free_name(name, lambda candidate: key(candidate) in taken)
        taken.add(key(name))
        seen.add(key(name))
        result.append(name)
    return result


def take_or_null(values: pa.Array | pa.ChunkedArray, indices: Int32s | Int64s) -> pa.Array:
    """Null where the index is -1."""
    return values.take(pa.array(indices, mask=indices < 0))


def text_buffers(text: pa.Array) -> tuple[Int32s, Bytes]:
    """A string or binary array's offsets, and the bytes that they point into."""
    _, offsets, data = text.buffers()
    if not len(text):
        return np.zeros(1, np.int32), np.empty(0, np.int8)
    bounds = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    return bounds, np.frombuffer(data or b"", np.int8)


def bytes_of(text: pa.Array) -> Bytes:
    """All of a string or binary array's values, end to end."""
    offsets, data = text_buffers(text)
    return data[offsets[0] : offsets[-1]]


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
