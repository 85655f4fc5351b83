"""What the binary formats share: a table with a geometry among its columns."""

from typing import Any

import pyarrow as pa

from hdbgeo.errors import Warn
from hdbgeo.positions.geometries import from_binary
from hdbgeo.positions.records import RawTable
from hdbgeo.positions.systems import system_key
from hdbgeo.tables.columns import columns_of, distinct_names, table_of
from hdbgeo.tables.native import native_column

_BOX = {"xmin", "ymin", "xmax", "ymax"}


def split_geometry(table: pa.Table, geometry: int | None, crs: Any, warn: Warn) -> RawTable:
    columns, positions = columns_of(table), None
    if geometry is not None:
        positions = from_binary(columns.pop(geometry).values, warn)
        positions = positions._replace(crs=crs or positions.crs)
        if system_key(positions.crs):  # a box in the file's units would not fit the outputs
            columns = [column for column in columns if not _is_box(column.field.type)]
    names = distinct_names([column.name for column in columns])
    native = map(native_column, names, (column.values for column in columns))
    return RawTable(table_of(native, table.num_rows), positions)


def _is_box(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) and {field.name for field in kind} - {"zmin", "zmax"} == _BOX
