"""Puts tables below, and columns beside, one another."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from hdbgeo.errors import Warn
from hdbgeo.tables.columns import (
    Column,
    Kind,
    columns_of,
    field_of,
    free_name,
    kind_of,
    table_of,
)
from hdbgeo.tables.json_values import count_keys, unpacked
from hdbgeo.tables.text import as_json, note_for
from hdbgeo.tables.typed import empty_to_null, holds_numbers


def with_columns(table: pa.Table, added: Mapping[str, pa.Array | pa.ChunkedArray]) -> pa.Table:
    """Append columns. Those that already have one of the names give way, to name_1 and so on."""
    for column in columns_of(table):
        chunks = column.values.chunks if column.kind == Kind.PACKED else []
        if any(added.keys() & count_keys(chunk)[0] for chunk in chunks):
            table = unpacked(table)
    names = giving_way(table.column_names, added)
    kept = [(f.with_name(names.get(f.name, f.name)), values) for f, values in columns_of(table)]
    new = [(pa.field(name, column.type), column) for name, column in added.items()]
    return table_of(kept + new, table.num_rows)


def giving_way(names: list[Any], added: Iterable[str]) -> dict[str, str]:
    """New names for the columns that have one of the added ones."""
    taken = {*names, *added}
    return {name: free_name(name, taken.__contains__) for name in added if name in names}


def stack(tables: list[pa.Table], warn: Warn) -> pa.Table:
    """One table with all columns. A column whose type differs between them becomes JSON values."""
    if len(tables) == 1:
        return tables[0]
    if not all(Kind.PACKED in map(kind_of, table.schema) for table in tables):
        tables = list(map(unpacked, tables))
    found: dict[tuple[str, bool], dict[int, Column]] = {}
    for index, table in enumerate(tables):
        for column in columns_of(table):
            found.setdefault((column.name, column.kind == Kind.MEMBER), {})[index] = column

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


def stack_columns(columns: list[Column], warn: Warn) -> Column:
    """One column under the first one's name, however each input spells it."""
    name = columns[0].name
    tables = [table_of([(field.with_name(name), values)], 0) for field, values in columns]
    return columns_of(stack(tables, warn))[0]
