"""A GTFS stops.txt."""

from typing import BinaryIO

import pyarrow as pa

from hdbgeo.errors import Warn
from hdbgeo.formats.write.delimited import write_cells
from hdbgeo.formats.write.records import Layer
from hdbgeo.tables.columns import columns_of
from hdbgeo.tables.text import text_of

_HEADER = "stop_id", "stop_name", "stop_lat", "stop_lon"


def write_gtfs(layer: Layer, file: BinaryIO, warn: Warn) -> None:
    """The layer has the columns `stop_id`, `stop_name`, `lat` and `lon`."""
    ids, names = (text_of(column).to_pylist() for column in columns_of(layer.table)[:2])
    places = layer.table["lat"].to_pylist(), layer.table["lon"].to_pylist()
    rows: dict[str, tuple[str, ...]] = {}
    for stop_id, name, lat, lon in zip(ids, names, *places, strict=True):
        if stop_id is not None:  # an earlier day, run again, may have parts of one stop
            one_line = " ".join((name or f"Stop {stop_id}").split())
            rows.setdefault(stop_id, (stop_id, one_line, f"{lat:.7f}", f"{lon:.7f}"))
    columns = [pa.array([row[i] for row in rows.values()], pa.string()) for i in range(4)]
    # It is for programs, where an id with a ' in front would match nothing.
    write_cells(Layer(layer.name, pa.table(columns, _HEADER), None), file, warn, guard=False)
