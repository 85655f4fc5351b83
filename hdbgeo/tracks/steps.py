"""A sample of the steps from one fix to the next, by which a whole log is judged."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.tracks.geometry import lengths_m, vectors
from hdbgeo.tracks.ordering import Batch
from hdbgeo.tracks.records import Fixes

_MOST_STEPS = 8192
GAP_S = 600.0  # across a longer step, nothing is known of the way that a vehicle took


class Steps(NamedTuple):
    seconds: Floats
    metres: Floats
    start_speed: Floats | None  # as the log has it
    end_speed: Floats | None


def stride_for(moments: int) -> int:
    """`moments` is the number of fixes in all batches of the log."""
    return moments // _MOST_STEPS + 1


def sample_steps(fixes: Fixes, batches: list[Batch], stride: int) -> Steps:
    """Evenly spread over the ordered fixes, so the same for any order of the rows."""
    start = np.concatenate([batch.rows[:-1:stride] for batch in batches])
    end = np.concatenate([batch.rows[1::stride] for batch in batches])
    is_step = fixes.vehicle[start] == fixes.vehicle[end]
    start, end = start[is_step], end[is_step]
    seconds = fixes.seconds[end] - fixes.seconds[start]
    one, other = (vectors(fixes.lat[rows], fixes.lon[rows]) for rows in (start, end))
    speeds = (None, None) if fixes.speed is None else (fixes.speed[start], fixes.speed[end])
    return Steps(seconds, lengths_m(one - other), *speeds)
