"""Picks the writer for a format. Each is imported only when needed, with its libraries."""

from typing import BinaryIO

import pyarrow as pa

from hdbgeo.errors import Warn
from hdbgeo.formats.names import split_name
from hdbgeo.formats.write.records import Layer


def write_layer(layer: Layer, format_name: str, path: str, file: BinaryIO, warn: Warn) -> None:
    """`path` is the name that the file will have. It decides on compression."""
    _, extension, compression = split_name(path)
    if compression:
        file = pa.CompressedOutputStream(file, compression)
    if format_name in ("geojson", "geojsonseq"):
        from hdbgeo.formats.write import geojson

        if format_name == "geojson":
            geojson.write_collection(layer, file, warn)
        else:
            geojson.write_sequence(layer, file, warn, "\x1e" if extension == ".geojsons" else "")
    elif format_name in ("csv", "gtfs"):
        from hdbgeo.formats.write import delimited

        (delimited.write_csv if format_name == "csv" else delimited.write_gtfs)(layer, file, warn)
    elif format_name == "parquet":
        from hdbgeo.formats.write.parquet import write_parquet

        write_parquet(layer, file, warn)
    else:
        from hdbgeo.formats.write.gdal import write_gdal

        write_gdal(layer, file, warn, "GPKG" if format_name == "gpkg" else "FlatGeobuf")
    if compression:
        file.close()
