"""GeoPackage, Shapefile and FlatGeobuf, through GDAL.

GDAL picks a driver by content, and some drivers follow links. It only ever gets a local file whose
first bytes show it to be one of these three.
"""

import os
import warnings

import numpy as np
import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Warn
from hdbgeo.formats.read.parquet import split_geometry
from hdbgeo.formats.read.records import Loaded, ReadOptions


def read_gdal(path: str, options: ReadOptions, warn: Warn) -> Loaded:
    path = os.path.abspath(path)
    _check_whole(path)
    # The driver's own Arrow code makes invalid arrays when the last geometry is null.
    pyogrio.set_gdal_config_options({"OGR_FLATGEOBUF_STREAM_BASE_IMPL": "YES"})
    try:
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always", RuntimeWarning)
            layer = _layer(path, options.layer)
            info = pyogrio.read_info(path, layer)
            details, table = pyogrio.read_arrow(
                path,
                layer,
                encoding=options.encoding,
                return_fids=bool(info["fid_column"]),
                datetime_as_string=True,  # keeps each value's own offset
            )
            table.validate(full=True)
    except (DataSourceError, DataLayerError, OSError) as error:
        raise InputError(f"it is truncated or damaged ({error})") from None
    except (pa.ArrowInvalid, UnicodeError):
        raise InputError(
            "its text is not in the encoding that it states. Name its --encoding"
        ) from None
    for complaint in complaints:
        warn(f"GDAL: {complaint.message}")
    if info["driver"] != "ESRI Shapefile" and table.num_rows < info["features"]:
        raise InputError(
            f"it is truncated after feature {table.num_rows:,} of {info['features']:,}"
        )
    if info["fid_column"].lower().rstrip("_1") == "fid" and np.array_equal(
        table[info["fid_column"]], np.arange(1, table.num_rows + 1)
    ):
        table = table.drop_columns(info["fid_column"])  # only the row number
    geometry = (details["geometry_name"] or "wkb_geometry") if details["geometry_type"] else None
    crs = None if "Undefined" in (details["crs"] or "")[:30] else details["crs"]
    return split_geometry(table, geometry, crs, warn)


def _layer(path: str, wanted: str | None) -> str:
    layers = pyogrio.list_layers(path)
    names = [name for name, _ in layers]
    likely = [name for name, shape in layers if shape] or names
    if wanted in names or len(names) == 1 or (wanted is None and len(likely) == 1):
        return str(wanted if wanted in names else likely[0])
    raise InputError(f"choose one of its layers with --layer: {', '.join(map(repr, names))}")


def _check_whole(path: str) -> None:
    """GDAL reads a Shapefile that is cut short, or has lost its table, without an error."""
    with open(path, "rb") as file:
        head = file.read(28)
    if not head.startswith(b"\0"):
        return
    stem = os.path.splitext(path)[0]
    if os.path.getsize(path) < 2 * int.from_bytes(head[24:]):
        raise InputError(f"it is truncated at byte {os.path.getsize(path):,}")
    table = next(filter(os.path.exists, (stem + ".dbf", stem + ".DBF")), None)
    if table is None:
        raise InputError("its .dbf file, which holds the columns, is missing")
    with open(table, "rb") as file:
        head = file.read(12)
    rows, start, width = (
        int.from_bytes(head[a:b], "little") for a, b in ((4, 8), (8, 10), (10, 12))
    )
    if os.path.getsize(table) < max(start + rows * width, 32):
        raise InputError(f"its .dbf file is truncated at byte {os.path.getsize(table):,}")
