"""Work on whole tables: finding a column, stacking inputs, and grouping rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, Warn, columns_of, field_of, kind_of, table_of, whole
from hdbgeo.formats.text import as_json, as_text, note_for
from hdbgeo.formats.typed import empty_to_null, holds_numbers
from hdbgeo.native.kernel import Array


def match_column(names: list[str], wanted: str) -> int | None:
    """By its exact name; else by its name in any case; else by its position from 1."""
    if wanted in names:
        return names.index(wanted)
    alike = [i for i, name in enumerate(names) if name.casefold() == wanted.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    is_position = wanted.isascii() and wanted.isdigit() and len(wanted) < 9
    return int(wanted) - 1 if is_position and 1 <= int(wanted) <= len(names) else None


def find_column(names: list[str], wanted: str, option: str) -> int:
    index = match_column(names, wanted)
    if index is None:
        raise InputError(f"{option} {wanted}: there is no such column. {listing(names)}")
    return index


def listing(names: list[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:20])
    return f"The columns are {shown}{', ...' * (len(names) > 20)}" if names else "It has no columns"


def text_column(table: pa.Table, index: int) -> pa.ChunkedArray:
    kind = kind_of(table.field(index))
    chunks = [as_text(chunk, kind, lambda _: None) for chunk in table.column(index).chunks]
    return pa.chunked_array(chunks, pa.string())


def stack(tables: list[pa.Table], warn: Warn) -> pa.Table:
    """One table with all columns. A column whose type differs between them becomes JSON values."""
    if len(tables) == 1:
        return tables[0]
    found: dict[tuple[str, bool], dict[int, tuple[pa.Field, pa.ChunkedArray]]] = {}
    for index, table in enumerate(tables):
        for field, column in columns_of(table):
            found.setdefault((field.name, kind_of(field) == Kind.MEMBER), {})[index] = field, column

    stacked = []
    for (name, _), parts in found.items():
        filled = {i: part for i, part in parts.items() if part[1].null_count < len(part[1])}
        parts = filled or dict([next(iter(parts.items()))])
        field = next(iter(parts.values()))[0].with_nullable(True)
        columns = {index: column.chunks for index, (_, column) in parts.items()}
        if len({(kind_of(field), field.type) for field, _ in parts.values()}) > 1:
            field = field_of(name, Kind.JSON)
            columns = {index: _json_values(*part, warn) for index, part in parts.items()}
        chunks = [
            chunk
            for index, table in enumerate(tables)
            for chunk in columns.get(index) or [pa.nulls(table.num_rows, field.type)]
        ]
        stacked.append((field, pa.chunked_array(chunks, field.type)))
    return table_of(stacked, sum(table.num_rows for table in tables))


def _json_values(field: pa.Field, column: pa.ChunkedArray, warn: Warn) -> list[pa.Array]:
    if kind_of(field) == Kind.CELL and holds_numbers(column):
        return [empty_to_null(chunk).fill_null("null") for chunk in column.chunks]
    note = note_for(field, warn)
    return [as_json(chunk, kind_of(field), note).fill_null("null") for chunk in column.chunks]


def stack_groups(columns: list[pa.Table | None]) -> pa.Table | None:
    """The --by columns of several inputs as one, however each is spelled."""
    present = [column for column in columns if column is not None]
    if not present:
        return None
    renamed = [
        table_of([(c.field(0).with_name(present[0].field(0).name), c[0])], 0) for c in present
    ]
    return stack(renamed, lambda _: None)


def group_names(text: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A whole number is one group with or without ".0", which a column with gaps often gets."""
    return pc.replace_substring_regex(text.fill_null(""), r"^(-?[0-9]+)\.0$", r"\1")


def group_rows(column: pa.Table) -> tuple[Array, pa.Table]:
    """Each row's group, and a table with each group's value. Groups are in the order of their text.

    Empty and missing values are one group.
    """
    spelled = whole(text_column(column, 0).fill_null("").dictionary_encode())
    coded = group_names(spelled.dictionary).dictionary_encode()
    order = pc.sort_indices(coded.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    groups = rank[coded.indices.to_numpy()][spelled.indices.to_numpy()]
    example = np.empty(len(order), np.int64)
    example[groups[::-1]] = np.arange(len(groups))[::-1]
    return groups, column.take(example)
