"""Logs of all three kinds, written in many ways and spread over files."""

from itertools import pairwise

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.ride_log import to_lat_lon
from benchmarks.track_log import ORIGIN
from tests.tracks.logs import buses

_START = pandas.Timestamp("2026-03-12 23:56")  # so that only some rows show a 13th
TIMES = {
    "stamps": lambda when: {"time": when.tz_localize("Europe/Berlin")},
    "iso": lambda when: {"time": when.strftime("%Y-%m-%dT%H:%M:%S")},
    "day first": lambda when: {"time": when.strftime("%d/%m/%Y %H:%M:%S")},
    "two columns": lambda when: {
        "date": when.strftime("%m/%d/%Y"),
        "time": when.strftime("%H%M%S"),
    },
    "unix": lambda when: {"time": (when - pandas.Timestamp(0)) // pandas.Timedelta("1ms")},
    "packed": lambda when: {"time": when.strftime("%Y%m%d%H%M%S").astype(int)},
}


def _times(rng, seconds):
    return TIMES[rng.choice(list(TIMES))](_START + pandas.to_timedelta(seconds, "s"))


def _places(rng, rows):
    east, north = rng.integers(0, 4, (2, rows)) * 90 + rng.normal(0, 4, (2, rows))
    return (angle.round(6) for angle in to_lat_lon(east, north, ORIGIN))


def tracks(rng):
    fixes = buses(12, seed=rng.integers(99))
    rows = len(fixes.lat)
    columns = {"lat": fixes.lat.round(6), "lon": fixes.lon.round(6), **_times(rng, fixes.seconds)}
    columns[rng.choice(["vehicle", "vehicle", "trip_id", "kennung"])] = fixes.vehicle * 7
    if rng.random() < 0.6:
        columns["speed"] = (fixes.speed * rng.choice([1, 3.6])).round(1)
    return _with_faults(rng, columns, rows, fixes.vehicle % 2)


def points(rng, rows=400):
    lat, lon = _places(rng, rows)
    columns = {"lat": lat, "lon": lon, **_times(rng, rng.integers(0, 200_000, rows))}
    columns["taxi"] = rng.integers(0, 30, rows)
    return _with_faults(rng, columns, rows, rng.integers(0, 2, rows))


def trips(rng):
    log = points(rng).rename(columns={"lat": "start_lat", "lon": "start_lon"})
    log["end_lat"], log["end_lon"] = _places(rng, len(log))
    log.loc[rng.random(len(log)) < 0.05, "end_lat"] = np.nan
    return log


def _with_faults(rng, columns, rows, line):
    log = pandas.DataFrame(columns).assign(
        line=np.array(["red", "blue"])[line],
        fare=rng.lognormal(8, 4, rows),
        place=rng.choice(["mill", "church", "", "inn"], rows),
        people=rng.choice([1, 1, 2, 5], rows),
    )
    log.loc[rng.random(rows) < 0.02, ["lat", "lon"]] = 0
    log["time"] = log["time"].convert_dtypes().mask(rng.random(rows) < 0.02)
    log = pandas.concat([log, log.sample(10, random_state=rng)])
    is_shuffled = rng.random() < 0.5
    return log.sample(frac=1, random_state=rng) if is_shuffled else log.sort_values("time")


def scatter(rng, log):
    """Files of any size. Some are empty, some lack a column, and they may differ in format."""
    bounds = np.sort([0, len(log), *rng.integers(0, len(log), rng.integers(0, 4))])
    formats, paths = rng.choice(["csv", "parquet"], 2), []
    for number, (start, end) in enumerate([*pairwise(bounds), (0, 0)]):
        part, path = log[start:end], f"{number}.{rng.choice(formats)}"
        part = part.drop(columns="place") if number == 1 else part
        paths.append(path)
        if path.endswith("csv"):
            part.to_csv(path, index=False)
        else:
            pq.write_table(pa.Table.from_pandas(part, preserve_index=False), path, 90)
    return tuple(paths)
