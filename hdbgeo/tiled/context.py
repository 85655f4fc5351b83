"""What every task of a tiled clustering knows."""

from typing import NamedTuple

from hdbgeo.errors import InputError
from hdbgeo.parameters import Parameters
from hdbgeo.tiled.scratch import Scratch

TILE_SITES = 1_000_000
BYTES_PER_SITE = 300  # at the peak of a tile or a merge
PIECE_ROWS = 1_100_000  # above Parquet's usual row group


class TooLargeError(InputError):
    """What must be clustered in one piece does not fit into a worker."""


class Context(NamedTuple):
    parameters: Parameters  # with a ceiling
    scratch: Scratch
    footprints: bool
    tile_sites: int = TILE_SITES
