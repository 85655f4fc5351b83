"""How good the stops from pick-ups and trips are, and what they cost beyond the clustering."""

import warnings
from functools import partial

import numpy as np
import pandas
from scipy.spatial import KDTree

import hdbgeo
from benchmarks import inputs
from benchmarks.harness import HDBGEO, command, markdown, public, side_by_side
from benchmarks.ride_log import ride_log
from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.sphere import embed


def metres(places):
    lat, lon = (places[axis].to_numpy(float, copy=True) for axis in ("lat", "lon"))
    return embed(lat, lon)[:, :3] * EARTH_RADIUS_M


def scores(found, true, busy):
    gap, nearest = KDTree(metres(true)).query(metres(found))
    precision = len(set(nearest[gap <= 20])) / len(found)
    recall = (KDTree(metres(found)).query(metres(busy))[0] <= 20).mean()
    figures = {"precision": precision, "recall": recall, "F1": 2 / (1 / precision + 1 / recall)}
    return {"stops": len(found)} | {name: f"{value:.2f}" for name, value in figures.items()}


def with_clumps(rides, true, seed):
    """Adds three clumps of stray fixes, 25 to 100 m away, to each stop with 200 rides or more."""
    rng, clumps = np.random.default_rng(seed), []
    for stop in true.query("rides >= 200").itertuples():
        for angle, away in rng.uniform((0, 25), (7, 100), (3, 2)):
            size = rng.integers(5, stop.rides // 25)
            north, east = rng.normal((away * np.cos(angle), away * np.sin(angle)), 2, (size, 2)).T
            lon = stop.lon + east / 111_195 / np.cos(np.radians(stop.lat))
            clumps.append(pandas.DataFrame({"lat": stop.lat + north / 111_195, "lon": lon}))
    return pandas.concat([rides[["lat", "lon"]], *clumps])


def against_true_stops():
    rides, true = (table.to_pandas() for table in ride_log(200_000, seed=11))
    logs = {"generated, with clumps": (with_clumps(rides, true, 0), true, true[true.rides >= 10])}
    if public("truth"):
        official = pandas.read_csv(public("truth/austin_stops.csv"))
        pings = pandas.read_parquet(public("truth/austin_bus_standstill_points.parquet"))
        logs["standing Austin buses"] = pings, official, official.query("n_points_within_30m >= 10")
    for name, (log, *truth) in logs.items():
        stops = hdbgeo.find_stops(log).stops
        for least in 0, 0.5:
            sure = stops[stops.confidence >= least]
            yield {"log": name, "confidence from": str(least)} | scores(sure, *truth)


def coverage():
    for name, path, metres in [
        ("Santiago, rides", "santiago_taxi_pickups", None),
        ("New York, trips with both stops", "nyc_yellow_trips", None),
        ("the same at 200 m spacing and walk", "nyc_yellow_trips", 200),
    ]:
        found = hdbgeo.find_stops(public(f"real/{path}.parquet"), spacing=metres, max_walk=metres)
        walks = found.rows.filter(like="walk_m")
        yield {
            "log": name,
            "stops": len(found.stops),
            "served": f"{walks.notna().all(axis=1).mean():.0%}",
            "median walk, m": f"{np.nanmedian(walks):.0f}",
        }


def times():
    logs = {f"{rows:,} rides": inputs.rides(rows, "csv", 3) for rows in (3000, 100_000, 1_000_000)}
    if public("real"):
        logs["Santiago pick-ups"] = public("real/santiago_taxi_pickups.parquet")
    for name, path in logs.items():
        runs = (partial(command, *HDBGEO, verb, path) for verb in ("stops", "cluster"))
        stops, cluster = side_by_side(*runs)
        yield {
            "input": name,
            "`stops`, s": stops.seconds,
            "`cluster`, s": cluster.seconds,
            "ratio": stops.seconds / cluster.seconds,
            "`stops`, MB": round(stops.megabytes),
        }


def main():
    warnings.simplefilter("ignore", hdbgeo.HdbgeoWarning)
    markdown("Stops against true ones", against_true_stops())
    if public("real"):
        markdown("Rides at a stop", coverage())
    markdown("Stops against clusters", times())
