"""Notices coordinates that were rounded to a grid."""

import math
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.core.levels import METRES_PER_DEGREE
from hdbgeo.errors import Warn
from hdbgeo.wording import counted, describe

SAMPLE_ROWS = 4096
_MOST_OFF_GRID = 0.05


class Grid(NamedTuple):
    how: str  # the coordinates were rounded
    north_m: float
    east_m: float

    @property
    def span_m(self) -> int:
        """A length that links each point of the grid to all eight around it."""
        return math.ceil(math.hypot(self.north_m, self.east_m))


def sample(values: Floats) -> Floats:
    return values[:: 1 + len(values) // SAMPLE_ROWS]


def coarse_grid(lat: Floats, lon: Floats, least_m: float) -> Grid | None:
    """The grid on which nearly all of these lie, if its steps are longer than `least_m`."""
    degrees = np.array([sample(lat), sample(lon)])
    if not least_m or not degrees.size:
        return None
    narrow = degrees.astype(np.float32)
    is_float32 = (narrow == degrees).all()
    tolerance = np.abs(np.spacing(narrow)) / 2 if is_float32 else 1e-11
    how, steps = "to 32-bit floats", np.median(2 * tolerance, axis=1) if is_float32 else np.zeros(2)
    finest = min(math.floor(math.log10(METRES_PER_DEGREE / least_m)), 4 if is_float32 else 7)
    for decimals in range(finest, -1, -1):
        off_grid = (np.abs(degrees - degrees.round(decimals)) > tolerance).any(0)
        if np.count_nonzero(off_grid) > _MOST_OFF_GRID * degrees.shape[1]:
            break
        how, steps = f"to {counted(decimals, 'decimal')}", np.full(2, 10.0**-decimals)
    if not steps.any() or not np.ptp(degrees, axis=1).any():
        return None
    north, east = steps * METRES_PER_DEGREE * [1, math.cos(math.radians(np.median(degrees[0])))]
    return Grid(how, north, east) if max(north, east) > least_m else None


def warn_of_coarse_grid(lat: Floats, lon: Floats, eps_m: float, warn: Warn) -> None:
    """On a grid wider than eps, one place falls apart into a cluster for each grid point."""
    if grid := coarse_grid(lat, lon, eps_m):
        warn(
            f"the coordinates are rounded {grid.how}, a grid of {describe(grid.north_m)} by "
            f"{describe(grid.east_m)}. That is coarser than eps ({describe(eps_m)}), so one stop "
            f"may come out as many. --eps {grid.span_m}m spans the grid"
        )
