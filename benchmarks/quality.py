"""How good the stops are: against true stops, and from day to day."""

import tempfile
from functools import partial

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
from scipy.spatial import KDTree

import hdbgeo
from benchmarks.harness import markdown, public
from benchmarks.registry import commonest_ids, ids_by_cluster, share_with_same_id
from benchmarks.ride_log import ride_log
from hdbgeo.registry.matching import vectors_m


def share_kept(days, max_eps):
    """`days` are (lat, lon, true stop). Of the stops busy on the first and the last."""
    seen = []
    with tempfile.TemporaryDirectory() as folder:
        for day, (lat, lon, stops) in enumerate(days):
            noon = np.full(len(lat), (day + 0.5) * 86_400)
            ids = ids_by_cluster(f"{folder}/stops.geojson", lat, lon, noon, max_eps)
            seen.append(commonest_ids(stops, ids))
    return share_with_same_id(seen[0], seen[-1])


def share_keeping_ids(rows, max_eps, seed=0):
    logs = (ride_log(rows, seed, day)[0] for day in range(7))
    return share_kept(
        [[log[name].to_numpy() for name in ("lat", "lon", "true_stop")] for log in logs], max_eps
    )


def austin():
    pings = pq.read_table(public("truth/austin_bus_standstill_points.parquet"))
    stops = pyarrow.csv.read_csv(public("truth/austin_stops.csv"))
    return pings, stops, KDTree(vectors_m(stops["lat"].to_numpy(), stops["lon"].to_numpy()))


def against_official_stops():
    pings, stops, official = austin()
    busy = stops["n_points_within_30m"].to_numpy() >= 10
    for name, parameters in {
        "plain HDBSCAN": {"eps": 0},
        "hybrid, 5 m": {},
        "hybrid, 10 m, ceiling 25 m": {"eps": 10, "max_eps": 25},
        "DBSCAN, 5 m": {"algorithm": "dbscan"},
    }.items():
        result = hdbgeo.cluster(pings["lat"], pings["lon"], **parameters)
        centres = vectors_m(result.centroids.lat, result.centroids.lon)
        found = KDTree(centres).query(official.data)[0] <= 20
        metres, nearest = official.query(centres)
        yield {
            "method": name,
            "clusters": result.n_clusters,
            "noise": f"{(result.labels < 0).mean():.0%}",
            "recall": f"{found[busy].mean():.2f}",
            "precision": f"{len(set(nearest[metres <= 20])) / result.n_clusters:.2f}",
        }


def austin_days(name):
    """A ping belongs to the official stop within 20 m of it."""
    pings, official = pq.read_table(public(name)), austin()[2]
    lat, lon = pings["lat"].to_numpy(), pings["lon"].to_numpy()
    metres, stop = official.query(vectors_m(lat, lon))
    local_day = (pings["time"].to_numpy() - np.timedelta64(9, "h")).astype("M8[D]")
    days = [(local_day == day) & (lat != 0) for day in np.unique(local_day)]
    return [
        (lat[rows], lon[rows], np.where(metres <= 20, stop, -1)[rows])
        for rows in days
        if rows.sum() > 3000
    ]


def main():
    def both(share):
        return {"`--max-eps 25m`": f"{share(25):.2%}", "no ceiling": f"{share(None):.2%}"}

    rows = [
        {
            "days": "7 generated, 200,000 rides each",
            **both(lambda eps: share_keeping_ids(200_000, eps, seed=5)),
        }
    ]
    if public("truth"):
        markdown("Against Austin's official stops", against_official_stops())
        for name, path in {
            "standing Austin buses, within a month": "truth/austin_bus_standstill_points.parquet",
            "all Austin pings, over two years": "real/austin_bus_pings.parquet",
        }.items():
            days = austin_days(path)
            rows.append({"days": f"{len(days)} of {name}", **both(partial(share_kept, days))})
    markdown("Stops that keep their id", rows)
