"""From the fixes of vehicles to their stays."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.sphere import embed, to_degrees
from hdbgeo.errors import Warn
from hdbgeo.native.kernel import kernel
from hdbgeo.native.progress import announce
from hdbgeo.native.threads import parallel
from hdbgeo.stops.candidates import DECIMALS
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tracks.cleaning import Tracks, clean
from hdbgeo.tracks.course import course_of
from hdbgeo.tracks.ordering import Batch, in_order
from hdbgeo.tracks.records import Fixes, Stays
from hdbgeo.tracks.settling import Runs, settle
from hdbgeo.tracks.speeds import Gauge, gauge_speeds, speeds_m_s
from hdbgeo.tracks.standing import Radius, find_runs, mark_still
from hdbgeo.tracks.steps import Steps, sample_steps
from hdbgeo.wording import describe

DEFAULT_RADIUS = Radius(12.0, 30.0)
_SHORT_STAY_S = 40.0  # a bus seldom stands longer at a stop


class _Found(NamedTuple):
    """The stays of a batch."""

    first: Int64s  # places in the batch
    last: Int64s
    lat: Floats
    lon: Floats
    heading: Floats
    aside_m: Floats
    turn: Floats


def find_stays(fixes: Fixes, settings: StopSettings, warn: Warn) -> Stays:
    announce("stays")
    batches = in_order(fixes)
    steps = sample_steps(fixes, batches)
    gauge = gauge_speeds(fixes.speed, steps)
    _warn_if_sparse(steps, gauge, settings, warn)
    found = parallel(partial(_stays_of, fixes, gauge, settings), batches)

    of_row = np.full(len(fixes.lat), -1, np.int32)
    starts = np.cumsum([0, *(len(part.first) for part in found)])

    def in_rows(index: int) -> _Found:
        batch, part = batches[index], found[index]
        _label(batch.rows, part.first, part.last, int(starts[index]), of_row)
        of_row[batch.repeats] = of_row[batch.originals]
        return part._replace(first=batch.rows[part.first], last=batch.rows[part.last])

    parts = parallel(in_rows, range(len(batches)))
    first, last, lat, lon, heading, aside_m, turn = map(np.concatenate, zip(*parts, strict=True))
    return Stays(first, last, lat, lon, heading, of_row, aside_m, turn, gauge.remarks)


def _stays_of(fixes: Fixes, gauge: Gauge, settings: StopSettings, batch: Batch) -> _Found:
    rows, bounds, count = batch.rows, batch.bounds.copy(), len(batch.rows)
    tracks = Tracks(
        embed(fixes.lat.take(rows), fixes.lon.take(rows)),
        batch.seconds.copy(),
        speeds_m_s(fixes.speed, gauge, batch),
        np.zeros(count, np.int32) if fixes.group is None else fixes.group.take(rows),
        np.arange(count),
    )
    clean(tracks, bounds)

    radius = _radius(settings)
    still, (first, last) = np.zeros(count, bool), np.empty((2, count), np.int64)
    mark_still(tracks, bounds, radius, still)
    found = find_runs(tracks, bounds, radius, still, first, last)
    runs = Runs(first[:found], last[:found], np.empty((found, 3)))
    longest = (runs.last - runs.first).max(initial=0) + 1
    settle(tracks, runs, np.empty(longest), np.ones(longest))
    if settings.min_stay:
        lasts = tracks.seconds[runs.last] - tracks.seconds[runs.first] >= settings.min_stay
        runs = Runs._make(column[lasts] for column in runs)

    lat, lon = (angle.round(DECIMALS) + 0.0 for angle in to_degrees(*runs.centre.T))
    course = course_of(tracks, bounds, runs, radius.least_m, lat, lon)
    return _Found(tracks.place[runs.first], tracks.place[runs.last], lat, lon, *course)


def _radius(settings: StopSettings) -> Radius:
    given = settings.stay_radius
    return DEFAULT_RADIUS if given is None else Radius(float(given), float(given))


@kernel
def _label(rows: Int64s, first: Int64s, last: Int64s, start: int, of_row: Int32s) -> None:
    for stay in range(len(first)):
        for place in range(first[stay], last[stay] + 1):
            of_row[rows[place]] = start + stay


def _warn_if_sparse(steps: Steps, gauge: Gauge, settings: StopSettings, warn: Warn) -> None:
    """A stay is sure to hold two fixes only if it lasts for two intervals."""
    if not len(steps.seconds):
        return
    interval, min_stay = float(np.median(steps.seconds)), settings.min_stay
    apart = f"the fixes are about {_duration(interval)} apart"
    if 2 * interval <= max(min_stay or 0, _SHORT_STAY_S):
        most_m = _radius(settings).most_m
        if gauge.per_m_s is None and np.quantile(steps.metres, 0.01) > most_m:
            warn(
                f"hardly any fix is within {describe(most_m)} of the one before, which is too "
                "sparse to show a stay. If the tracker reports by distance, raise --stay-radius"
            )
    elif min_stay or gauge.per_m_s is None:
        advice = "" if min_stay else ". A column of speeds would show more"
        warn(
            f"{apart}, which is too sparse to show a short stay: "
            f"one of less than {_duration(2 * interval)} may be missed{advice}"
        )
    elif interval > _SHORT_STAY_S:
        warn(
            f"{apart}, which is too sparse to time a short stay. Most stays are a single fix "
            "with a speed near 0, and their duration is given as 0"
        )


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
