"""What every task of a run knows."""

from typing import NamedTuple

from hdbgeo.parameters import Parameters
from hdbgeo.reading import ColumnOptions, ReadOptions
from hdbgeo.tiled.scratch import Scratch

TILE_SITES = 1_000_000
BYTES_PER_SITE = 300  # at the peak of a tile or a merge
PIECE_ROWS = 1_100_000  # above Parquet's usual row group


class Context(NamedTuple):
    parameters: Parameters  # with a ceiling
    reading: ReadOptions
    scratch: Scratch
    footprints: bool
    tile_sites: int = TILE_SITES
    timing: ColumnOptions | None = None  # if a registry needs the rows' times
