"""A GTFS stops.txt."""

from typing import BinaryIO

from hdbgeo.errors import Warn
from hdbgeo.formats.write.delimited import write_cells
from hdbgeo.formats.write.records import Layer


def write_gtfs(layer: Layer, file: BinaryIO, warn: Warn) -> None:
    """It is for programs, where an id with a ' in front would match nothing."""
    write_cells(layer, file, warn, guard=False)
