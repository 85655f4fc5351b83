"""GeoPackage and FlatGeobuf, through GDAL."""

import contextlib
import io
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError
from pyogrio.util import vsi_path

from hdbgeo.errors import OutputError, Warn
from hdbgeo.formats.write.arrow import (
    GEOMETRY,
    geometry_types,
    native_schema,
    typed_batches,
    with_geometry,
)
from hdbgeo.formats.write.records import Layer, flat_table
from hdbgeo.positions.records import Positions
from hdbgeo.tables.columns import columns_of, free_name, kind_of
from hdbgeo.tables.json_values import unpacked
from hdbgeo.tables.text import Note, as_text, holds_any, note_for

_HELD = {
    pa.bool_(), pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(),
    pa.float32(), pa.float64(), pa.string(), pa.large_string(), pa.binary(), pa.large_binary(),
}  # fmt: skip


def write_gdal(
    layers: list[Layer], file: BinaryIO, warn: Warn, driver: str, folder: str | None
) -> None:
    if len(layers) == 1 and not _usable(folder):
        memory = io.BytesIO()
        _add_layer(layers[0], memory, warn, driver)
        file.write(memory.getbuffer())
        return
    with tempfile.TemporaryDirectory(dir=_usable(folder)) as place:  # only a file takes layers
        path = os.path.join(place, "layers.gpkg" if driver == "GPKG" else "layer.fgb")
        for layer in layers:
            _add_layer(layer, path, warn, driver)
        with open(path, "rb") as built:
            shutil.copyfileobj(built, file)


def _usable(folder: str | None) -> str | None:
    """pyogrio takes a "!" for the start of an archive, and wants names in UTF-8."""
    is_plain = folder and vsi_path(folder) == folder == folder.encode(errors="replace").decode()
    return folder if is_plain else None


def _add_layer(layer: Layer, target: io.BytesIO | str, warn: Warn, driver: str) -> None:
    if layer.geometry is None and driver != "GPKG":  # FlatGeobuf cannot do without
        nowhere = np.full(layer.table.num_rows, np.nan)
        layer = layer._replace(geometry=Positions(nowhere, nowhere))
    given = unpacked(layer.table)
    # To GDAL, names have no case. FlatGeobuf would drop a column OGC_FID as the rows' numbers.
    reserved = [GEOMETRY] if driver == "GPKG" else [GEOMETRY, "OGC_FID"]
    table = flat_table(given, reserved, str.lower)
    for old, new in zip(given.column_names, table.column_names, strict=True):
        if old != new:
            warn(f"column {old!r} is written as {new!r}, because {driver} takes it for another")
    schema = pa.schema(
        field.with_type(_held_type(field.type, *column, driver, note_for(field, warn)))
        for field, column in zip(native_schema(table), columns_of(table), strict=True)
    )
    taken = {name.lower() for name in schema.names}
    options = {"SPATIAL_INDEX": "NO"}  # FlatGeobuf's index would reorder the rows
    if driver == "GPKG":
        options = {"FID": free_name("fid", taken.__contains__), "GEOMETRY_NAME": GEOMETRY}
    shapes = geometry_types(layer.geometry)
    is_uniform = driver != "GPKG" and "Point Z" in shapes  # all have a height then, if only NaN
    batches = typed_batches(layer._replace(table=table), schema, all_raised=is_uniform)
    shape = shapes[-1] if len(shapes) == 1 or "Point Z" in shapes else "Unknown"
    placing = {"geometry_name": GEOMETRY, "geometry_type": shape, "crs": "EPSG:4326"}
    try:
        with warnings.catch_warnings(record=True) as complaints, _fed(batches) as feed:
            warnings.simplefilter("always", RuntimeWarning)
            pyogrio.write_arrow(
                pa.RecordBatchReader.from_batches(with_geometry(schema, layer), feed),
                target,
                layer=layer.name,
                driver=driver,
                layer_options=options,
                **({} if layer.geometry is None else placing),
            )
    except (DataSourceError, DataLayerError) as error:
        raise OutputError(f"{driver} cannot hold this table: {error}") from None
    for complaint in complaints:
        warn(f"GDAL: {complaint.message}")


@contextlib.contextmanager
def _fed(batches: Iterator[pa.RecordBatch]) -> Iterator[Iterator[pa.RecordBatch]]:
    """GDAL would hide an error in making a batch, so that is raised when it has finished."""
    errors: list[Exception] = []

    def feed() -> Iterator[pa.RecordBatch]:
        try:
            yield from batches
        except Exception as error:
            errors.append(error)

    yield feed()
    if errors:
        raise errors[0]


def _held_type(
    kind: pa.DataType, field: pa.Field, column: pa.ChunkedArray, driver: str, note: Note
) -> pa.DataType:
    """The type itself if the format holds its values; otherwise text, which holds any."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if kind in (pa.string(), pa.large_string()):
        if any(holds_any(as_text(chunk, kind_of(field), note), b"\0") for chunk in column.chunks):
            note(f"{driver} ends a text at its first NUL character")
        return pa.string()
    if driver == "GPKG" and pa.types.is_floating(column.type) and pc.any(pc.is_nan(column)).as_py():
        note("GPKG has no NaN, so that is written as null")
    if kind in _HELD or (kind == pa.date32() and driver == "GPKG"):
        return kind
    if pa.types.is_timestamp(kind) and kind.unit in ("s", "ms") and kind.tz in (None, "UTC"):
        return kind
    is_time = pa.types.is_timestamp(kind) or kind == pa.date32()  # ISO 8601 loses nothing
    if not (pa.types.is_null(kind) or is_time):
        what = "these JSON values" if kind == pa.json_() else f"the type {kind}"
        note(f"{driver} cannot hold {what}, so the values are written as text")
    return pa.string()
