"""Notices coordinates that were rounded too coarsely for eps."""

import math

import numpy as np

from hdbgeo.core.levels import METRES_PER_DEGREE
from hdbgeo.native.kernel import Array
from hdbgeo.wording import counted, describe

SAMPLE_ROWS = 4096
_MOST_OFF_GRID = 0.05


def sample(values: Array) -> Array:
    return values[:: 1 + len(values) // SAMPLE_ROWS]


def coarse_grid_warning(lat: Array, lon: Array, eps_m: float) -> str | None:
    """On a grid wider than eps, one place falls apart into a cluster for each grid point."""
    degrees = np.array([sample(lat), sample(lon)])
    if not eps_m or not degrees.size or not np.ptp(degrees, axis=1).any():
        return None
    narrow = degrees.astype(np.float32)
    is_float32 = (narrow == degrees).all()
    tolerance = np.abs(np.spacing(narrow)) / 2 if is_float32 else np.full(degrees.shape, 1e-11)
    for decimals in range(5 if is_float32 else 8):
        off_grid = (np.abs(degrees - degrees.round(decimals)) > tolerance).any(0)
        if off_grid.mean() <= _MOST_OFF_GRID:
            how, steps = f"to {counted(decimals, 'decimal')}", np.full(2, 10.0**-decimals)
            break
    else:
        how, steps = "to 32-bit floats", np.median(2 * tolerance, axis=1)
    north, east = steps * METRES_PER_DEGREE * [1, math.cos(math.radians(np.median(degrees[0])))]
    if max(north, east) <= eps_m:
        return None
    return (
        f"the coordinates are rounded {how}, a grid of {describe(north)} by {describe(east)}. "
        f"That is coarser than eps ({describe(eps_m)}), so one stop may come out as many. "
        f"--eps {math.ceil(math.hypot(north, east))}m spans the grid"
    )
