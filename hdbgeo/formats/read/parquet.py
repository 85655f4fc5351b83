"""Parquet: plain, GeoParquet, or with Parquet's own geometry types."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, Warn, columns_of, distinct_names, field_of, table_of
from hdbgeo.formats.read.geometries import from_geometry
from hdbgeo.formats.read.records import Loaded
from hdbgeo.formats.typed import is_json

_USUAL_NAMES = ("geometry", "geom", "the_geom", "wkb_geometry", "wkb")


def read_parquet(source: pa.NativeFile, warn: Warn, row_groups: range | None) -> Loaded:
    with source:
        file = open_parquet(source)
        try:
            table = file.read() if row_groups is None else file.read_row_groups(row_groups)
            table.validate(full=True)
        except (pa.ArrowInvalid, OSError, UnicodeError) as error:
            raise InputError(f"its Parquet data is damaged ({error})") from None
    try:
        name, crs = _geometry_column(file)
        table = _with_range_index(table, file, row_groups)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"its metadata is damaged ({error!r})") from None
    return split_geometry(table, name, crs, warn)


def open_parquet(source: pa.NativeFile) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(source, arrow_extensions_enabled=True, pre_buffer=False)
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"it is a truncated or damaged Parquet file ({error})") from None


def split_geometry(table: pa.Table, geometry: str | None, crs: Any, warn: Warn) -> Loaded:
    columns, coordinates = [], None
    for name, (field, column) in zip(
        distinct_names(table.column_names), columns_of(table), strict=True
    ):
        if name == geometry:
            coordinates = from_geometry(column, warn)
            coordinates = coordinates._replace(crs=crs or coordinates.crs)
        elif isinstance(field.type, pa.JsonType):
            columns.append(_json_column(name, column))
        else:
            columns.append((pa.field(name, field.type), column))
    return Loaded(table_of(columns, table.num_rows), coordinates)


def _with_range_index(table: pa.Table, file: pq.ParquetFile, row_groups: range | None) -> pa.Table:
    """pandas stores an index of consecutive numbers only as metadata. One with a name is data."""
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None:
            values = range(index["start"], index["stop"], index["step"])
            earlier = range(row_groups.start if row_groups else 0)
            part = values[sum(file.metadata.row_group(group).num_rows for group in earlier) :][
                : len(table)
            ]
            if len(values) == file.metadata.num_rows:  # otherwise the metadata is another table's
                table = table.append_column(
                    str(index["name"]), pa.array(np.arange(part.start, part.stop, part.step))
                )
    return table


def _json_column(name: str, column: pa.ChunkedArray) -> tuple[pa.Field, pa.ChunkedArray]:
    text = pa.chunked_array(
        [chunk.storage.cast(pa.string()) for chunk in column.chunks], pa.string()
    )
    if not is_json(text):
        return pa.field(name, text.type), text
    one_line = pc.replace_substring_regex(pc.utf8_trim(text, " \t\r\n"), r"[\r\n]", " ")
    return field_of(name, Kind.JSON), one_line


def _geometry_column(file: pq.ParquetFile) -> tuple[str | None, Any]:
    """Its name and its system. With no system stated, positions must be degrees."""
    metadata = file.metadata.metadata or {}
    if b"geo" in metadata:
        geo = json.loads(metadata[b"geo"])
        name = geo["primary_column"]
        if name in file.schema_arrow.names:
            return name, geo["columns"][name].get("crs")
    for column in file.schema:
        logical = json.loads(column.logical_type.to_json())
        if logical["Type"] in ("Geometry", "Geography") and column.path in file.schema_arrow.names:
            crs = logical.get("crs")
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = json.loads(metadata[crs.removeprefix("projjson:").encode()])
            elif isinstance(crs, str):
                crs = None if crs == "srid:0" else crs.replace("srid:", "EPSG:")
            return column.path, crs
    for field in file.schema_arrow:
        if field.name.lower() in _USUAL_NAMES and "binary" in str(field.type):
            return field.name, None
    return None, None
