"""GeoPackage, FlatGeobuf and a zipped Shapefile, through GDAL.

GDAL picks a driver by content, and some drivers follow links. It only ever gets data whose first
bytes show it to be one of these three.
"""

import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError
from pyogrio.util import vsi_path

from hdbgeo.errors import InputError, Warn
from hdbgeo.formats.read.arrow import split_geometry
from hdbgeo.positions.records import UNKNOWN_SYSTEM, RawTable


def read_gdal(
    source: Path | bytes, layer: str | None, warn: Warn, encoding: str | None = None
) -> RawTable:
    if isinstance(source, Path) and vsi_path(source.absolute()) != str(source.absolute()):
        source = source.read_bytes()  # pyogrio would take a name with "!" for a path in an archive
    source = source.absolute() if isinstance(source, Path) else source
    # The driver's own Arrow code makes invalid arrays when the last geometry is null.
    pyogrio.set_gdal_config_options({"OGR_FLATGEOBUF_STREAM_BASE_IMPL": "YES"})
    try:
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always", RuntimeWarning)
            layer = _layer(source, layer)
            info = pyogrio.read_info(source, layer, encoding=encoding)
            details, table = pyogrio.read_arrow(
                source,
                layer,
                encoding=encoding,
                return_fids=bool(info["fid_column"]),
                datetime_as_string=True,  # keeps each value's own offset
            )
            table.validate(full=True)
    except (DataSourceError, DataLayerError, OSError, pa.ArrowInvalid, UnicodeError) as error:
        raise InputError(f"it is truncated or damaged ({error})") from None
    for complaint in complaints:
        if "file extension" not in str(complaint.message):  # which data in memory lacks
            warn(f"GDAL: {complaint.message}")
    is_shapefile = info["driver"] == "ESRI Shapefile"  # whose count includes deleted rows
    if not is_shapefile and table.num_rows < info["features"]:
        raise InputError(
            f"it is truncated after feature {table.num_rows:,} of {info['features']:,}"
        )
    if info["fid_column"].lower().rstrip("_1") == "fid" and np.array_equal(
        table[info["fid_column"]], np.arange(1, table.num_rows + 1)
    ):
        table = table.drop_columns(info["fid_column"])  # only the row number
    # The geometry comes last. Its name may be a column's as well.
    geometry = table.num_columns - 1 if details["geometry_type"] else None
    crs = details["crs"]
    if crs and "Undefined" in crs[:30]:
        crs = None if crs.startswith("GEOG") else UNKNOWN_SYSTEM
    return split_geometry(table, geometry, crs, warn)


def _layer(source: Path | bytes, wanted: str | None) -> str:
    layers = pyogrio.list_layers(source)
    names = [name for name, _ in layers]
    likely = [name for name, shape in layers if shape] or names
    if wanted in names or len(names) == 1 or (wanted is None and len(likely) == 1):
        return str(wanted if wanted in names else likely[0])
    raise InputError(f"choose one of its layers with --layer: {', '.join(map(repr, names))}")
