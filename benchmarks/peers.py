"""hdbgeo beside the fastest peers. They get points projected to a plane, their fastest input."""

import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import pyarrow as pa
import quitefastmst
from sklearn.cluster import OPTICS

import hdbgeo
from benchmarks import inputs, shapes
from benchmarks.harness import HDBGEO, call, command, markdown, public, side_by_side
from benchmarks.stock_job import to_plane
from hdbgeo.registry.matching import vectors_m

MILLION = 1_000_000


def race(name, ours, theirs, rounds=5):
    ours, theirs = side_by_side(partial(call, ours), partial(call, theirs), rounds=rounds)
    return {
        "input": name,
        "hdbgeo, s": ours.seconds,
        "peer, s": theirs.seconds,
        "times as fast": theirs.seconds / ours.seconds,
    }


def against_spanning_tree(name, town, min_pts=4, embed=to_plane, rounds=5):
    points = embed(*town).copy()
    ours = partial(hdbgeo.cluster, *town, min_pts=min_pts)
    return race(name, ours, partial(quitefastmst.mst_euclid, points, M=min_pts - 1), rounds)


def generated_trees():
    for name, rows in product(("rides", "tracks"), (3000, 100_000, MILLION)):
        town, row = shapes.SHAPES[name](rows, 0), {"input": f"{rows:,} {name}"}
        for min_pts in 2, 4, 15:
            rounds = max(3, min(MILLION // rows, 100))
            result = against_spanning_tree(name, town, min_pts, rounds=rounds)
            row[f"`min_pts` {min_pts}"] = result["times as fast"]
            if min_pts == 4:
                seconds = {"hdbgeo at 4, s": result["hdbgeo, s"], "peer at 4, s": result["peer, s"]}
        yield row | seconds


def other_trees():
    if public("real"):
        yield against_spanning_tree("Santiago pick-ups", inputs.real("Santiago"))
        yield against_spanning_tree("Austin pings", inputs.real("Austin"))
        yield against_spanning_tree(
            "GeoNames, world-wide", inputs.real("GeoNames"), embed=vectors_m
        )
    yield against_spanning_tree("1M rides, `min_pts` 100", shapes.rides(MILLION, 0), 100, rounds=2)
    yield against_spanning_tree("10M rides", shapes.rides(10 * MILLION, 0), rounds=2)


def other_algorithms():
    import dbscan  # its threads keep running afterwards, so this comes last

    rides, few = shapes.rides(MILLION, 0), shapes.rides(10_000, 0)
    peer = partial(dbscan.DBSCAN, to_plane(*rides), 5, 4)
    yield race("DBSCAN, 1M; `dbscan`", partial(hdbgeo.cluster, *rides, algorithm="dbscan"), peer)
    yield race(
        "DBSCAN\\*, 1M; `dbscan`", partial(hdbgeo.cluster, *rides, algorithm="dbscan-star"), peer
    )
    ours, peer = (
        partial(hdbgeo.cluster, *few, algorithm="optics"),
        partial(OPTICS(min_samples=4).fit, to_plane(*few)),
    )
    yield race("OPTICS, 10,000; scikit-learn", ours, peer, 2)


def threads():
    for name in "rides", "tracks":
        town = shapes.SHAPES[name](MILLION, 0)
        runs = (partial(call, partial(hdbgeo.cluster, *town, threads=count)) for count in (1, 2))
        one, two = (cost.seconds for cost in side_by_side(*runs, rounds=7))
        yield {"input": f"1M {name}", "one, s": one, "two, s": two, "times as fast": one / two}


def whole_jobs():
    files = {f"{rows:,} rides": inputs.rides(rows, "csv") for rows in (3000, 100_000, MILLION)}
    if public("real"):
        files["Santiago pick-ups"] = inputs.stored(
            "santiago.csv", lambda: pa.table(inputs.real("Santiago"), ["lat", "lon"])
        )
    for name, path in files.items():
        ours, theirs = side_by_side(
            partial(command, *HDBGEO, "cluster", path),
            partial(command, sys.executable, Path(__file__).with_name("stock_job.py"), path),
            rounds=7 if path.stat().st_size < MILLION else 3,
        )
        yield {
            "input": name,
            "hdbgeo, s": ours.seconds,
            "stock, s": theirs.seconds,
            "times as fast": theirs.seconds / ours.seconds,
            "hdbgeo, MB": round(ours.megabytes),
            "stock, MB": round(theirs.megabytes),
        }


def starts():
    samples = Path(__file__).parent.parent / "sample_data"
    for verb, name in ("cluster", "pickups.csv"), ("stops", "pickups.csv"), ("stops", "tracks.csv"):
        with tempfile.TemporaryDirectory() as empty:
            first = command(*HDBGEO, verb, samples / name, HDBGEO_CACHE=empty)
        yield {"run": f"the first `{verb} {name}`, compiling included", "seconds": first.seconds}
    yield {
        "run": "`--help`",
        "seconds": side_by_side(partial(command, *HDBGEO, "--help"))[0].seconds,
    }


def main():
    markdown("Arrays to labels and scores", generated_trees())
    markdown("Real and larger inputs", other_trees())
    markdown("CSV to both GeoJSON files", whole_jobs())
    markdown("Two threads against one", threads())
    markdown("Starting", starts())
    markdown("The other algorithms", other_algorithms())
