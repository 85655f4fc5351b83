"""How much a place where vehicles halt looks like a stop, and not like traffic."""

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.tracks.records import Stays
from hdbgeo.tracks.surroundings import Facing, survey

EVEN_MERIT = 0.18  # at this, a place is as likely a stop as not
_CLEAR_FOCUS = 1 / 3
_LANE_M = 6.0  # a stay that is farther aside of the path is at a bend, not at a kerb
_KERB_M = 3.0  # so far towards the kerb doubles the merit
_TURN_DEGREES = 45.0
_TURN_FACTOR = 0.25  # if every vehicle turns there


def merit_of(places: Facing, halts: Facing, stays: Stays, core_m: float) -> Floats:
    """The product of a place's focus and four factors, each of which is 1 without evidence.

    Each divisor has one stay added, so that a few stays prove little.
    """
    in_lane = np.abs(stays.aside_m) < _LANE_M
    values = np.where(in_lane, stays.aside_m, 0), in_lane, stays.turn > _TURN_DEGREES
    near = survey(places, halts, core_m, np.column_stack(values))
    aside_m, measured, turning = near.totals.T
    aside_m = aside_m / (measured + 1)

    focus = near.core / (near.around + 1)
    # The clearest places show how busy a stop is in this log, and how far aside the kerb is.
    is_clear = focus >= min(_CLEAR_FOCUS, focus.max())
    use = np.minimum(near.core / max(np.median(near.core[is_clear]), 1), 1)
    to_kerb_m = aside_m * np.clip(aside_m[is_clear].mean(), -1, 1)
    signs = (near.core + near.stop_signs + 1) / (near.core + near.signal_signs + 1)
    turns = turning / (near.core + 1)
    return focus * np.sqrt(use * signs) * 2 ** (to_kerb_m / _KERB_M) * _TURN_FACTOR**turns
