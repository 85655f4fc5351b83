"""How much a place where vehicles halt looks like a stop, and not like traffic."""

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.tracks.records import Stays
from hdbgeo.tracks.surroundings import Facing, survey

EVEN_MERIT = 0.18  # at this, a place is as likely a stop as not
_DOUBT = 2.0  # stays that are added to a divisor, so that a few prove little
_CLEAR_FOCUS = 1 / 3
_SIZE_POWER, _SIGNS_POWER = 0.25, 0.5
_LANE_M = 6.0  # a stay that is farther aside of the path is at a bend, not at a kerb
_KERB_M = 4.0  # so far towards the kerb doubles the merit
_TURN_DEGREES = 30.0
_TURN_FACTOR = 0.5


def merit_of(places: Facing, halts: Facing, stays: Stays, core_m: float) -> Floats:
    """The product of a place's focus and four factors, each of which is 1 without evidence."""
    in_lane = np.abs(stays.aside_m) < _LANE_M
    values = np.where(in_lane, stays.aside_m, 0), in_lane, stays.turn > _TURN_DEGREES
    near = survey(places, halts, core_m, np.column_stack(values))
    aside_m, measured, turning = near.totals.T
    aside_m = aside_m / (measured + _DOUBT)

    focus = near.core / (near.around + _DOUBT)
    # The clearest places show how busy a stop is in this log, and on which side the kerb is.
    is_clear = focus >= min(_CLEAR_FOCUS, focus.max())
    size = near.core / max(np.median(near.core[is_clear]), 1)
    to_kerb_m = aside_m * np.sign(aside_m[is_clear].sum())
    signs = (near.core + near.stop_signs + _DOUBT) / (near.core + near.signal_signs + _DOUBT)
    turns = turning / (near.core + _DOUBT)
    return (
        focus
        * size**_SIZE_POWER
        * signs**_SIGNS_POWER
        * 2 ** (to_kerb_m / _KERB_M)
        * _TURN_FACTOR**turns
    )
