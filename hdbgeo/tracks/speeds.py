"""Learns what a log's speed column means, by holding it against the positions."""

import math
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Floats
from hdbgeo.tracks.ordering import Batch
from hdbgeo.tracks.standing import CRAWL_M_S
from hdbgeo.tracks.steps import GAP_S, Steps

_UNITS = {"m/s": 1.0, "knots": 1.944, "mph": 2.237, "km/h": 3.6}  # so many make 1 m/s
_DRIVING_M_S, _STANDING_M_S = 2.0, 0.1
_DETOUR_PER_S = 0.001  # a road is longer than the straight line: by a quarter in four minutes
_LEAST_STEPS = 5
_STUCK_S = 240.0
_BLANK_PACE = 0.5  # of the usual pace; a speed that is missing at random shows the usual one


class Gauge(NamedTuple):
    per_m_s: float | None  # the reading at 1 m/s; None if the column is of no use
    remarks: tuple[str, ...]
    omits_zero: bool = False  # some feeds leave the speed out where it is 0


def gauge_speeds(steps: Steps, has_zero: bool) -> Gauge:
    """`has_zero` says whether any speed in the whole log is 0."""
    if steps.start_speed is None or steps.end_speed is None:
        return Gauge(None, ())
    ends = steps.start_speed, steps.end_speed
    reading, pace = (ends[0] + ends[1]) / 2, steps.metres / steps.seconds
    is_known = (np.minimum(*ends) >= 0) & np.isfinite(reading) & (steps.seconds <= GAP_S)
    drives = is_known & (pace >= _DRIVING_M_S) & (reading > 0)
    stands = is_known & (pace <= _STANDING_M_S)
    if not (is_known & (reading > 0)).any():
        return _set_aside("it shows no plain number above 0")
    if drives.sum() < _LEAST_STEPS:
        return _set_aside("there is too little driving to tell its unit")
    is_flat = np.ptp(reading[is_known]) == 0
    if is_flat or (stands.any() and np.median(reading[stands]) > np.median(reading[drives]) / 2):
        return _set_aside("it does not agree with the positions")

    on_road = pace * (1 + _DETOUR_PER_S * steps.seconds)
    per_m_s = float(np.median(reading[drives] / on_road[drives]))
    misfit, unit = min((abs(math.log(per_m_s / size)), name) for name, size in _UNITS.items())
    unit = unit if misfit < math.log(1.5) else f"a unit of about {1 / per_m_s:.2g} m/s"
    is_blank = np.isnan(ends[0]) & np.isnan(ends[1]) & (steps.seconds <= GAP_S)
    omits_zero = bool(
        is_blank.sum() >= _LEAST_STEPS
        and not has_zero
        and np.median(pace[is_blank]) < np.median(pace[is_known]) * _BLANK_PACE
    )
    remark = f"by the positions, the speeds seem to be in {unit}" + ", and empty for 0" * omits_zero
    return Gauge(per_m_s, (remark,), omits_zero)


def _set_aside(reason: str) -> Gauge:
    return Gauge(None, (f"the speed column is not used, as {reason}",))


def speeds_m_s(speed: Floats | None, gauge: Gauge, batch: Batch) -> Floats:
    """NaN where a speed is missing, negative or stuck, and for a vehicle that never reports any."""
    if speed is None or gauge.per_m_s is None:
        return np.full(len(batch.rows), np.nan)
    speeds = speed.take(batch.rows) / gauge.per_m_s
    reports = np.logical_or.reduceat(speeds > 0, batch.bounds[:-1])
    if gauge.omits_zero:
        speeds[np.isnan(speeds)] = 0
    is_silent = np.repeat(~reports, np.diff(batch.bounds))
    speeds[(speeds < 0) | _are_stuck(speeds, batch) | is_silent] = np.nan
    return speeds


def _are_stuck(speeds: Floats, batch: Batch) -> Bools:
    """Some trackers go on reporting their last driving speed after they have come to a stand."""
    is_new = speeds != np.roll(speeds, 1)
    is_new[batch.bounds[:-1]] = True
    starts = np.flatnonzero(is_new)
    lengths = np.diff(starts, append=len(speeds))
    lasts_s = batch.seconds[starts + lengths - 1] - batch.seconds[starts]
    return np.repeat((lasts_s >= _STUCK_S) & (speeds[starts] > CRAWL_M_S), lengths)
