"""Every command, format, algorithm and Python entry, at three sizes."""

import json
from functools import partial

import geopandas
import numpy as np
import pandas
import polars

import hdbgeo
from benchmarks import inputs, shapes
from benchmarks.harness import DATA, HDBGEO, call, command, markdown, side_by_side
from hdbgeo.render import KINDS

SIZES = 3000, 100_000, 1_000_000
SEED = 11
FORMATS = "csv", "geojson", "geojsonl", "parquet", "gpkg", "fgb"


def commands(rows):
    """Arguments by name."""
    rides = {extension: inputs.rides(rows, extension, SEED) for extension in FORMATS}
    cluster, labeled, registry = (
        ["cluster", rides["csv"]],
        DATA / f"labeled-{rows}.parquet",
        DATA / "stops.geojson",
    )
    for source in FORMATS:
        for target in (
            FORMATS
            if source == "csv"
            else ["geojson"]
            if source not in ("geojson", "parquet")
            else ["csv", "geojson", "parquet"]
        ):
            yield (
                f"{source} to {target}",
                ["cluster", rides[source], "-o", f"a.{target}", "--centroids", f"b.{target}"],
            )
    yield "60 columns, csv to geojson", ["cluster", inputs.wide(rows)]
    for options in [
        "--algorithm dbscan",
        "--algorithm optics",
        "--center medoid",
        "--by vehicle",
        "--weight passengers",
    ]:
        yield f"`{options}`", [*cluster, *options.split()]
    yield "`--footprints` alone", [*cluster, "--footprints", "a.geojson"]
    yield "`--map` alone", [*cluster, "--map", "a.html"]
    registry.unlink(missing_ok=True)
    command(*HDBGEO, *cluster, "--registry", registry, "-o", labeled)
    yield "`--registry` alone, a new one", [*cluster, "--registry", "a.geojson"]
    yield "`--registry` alone, the same day", [*cluster, "--registry", registry]
    yield "`sweep`, 20 values", ["sweep", rides["csv"], "--eps", ",".join(map(str, range(1, 21)))]
    yield "`snap` to the labeled points", ["snap", rides["csv"], "--to", labeled, "-o", "a.geojson"]
    for kind in KINDS:
        yield f"`plot {kind}`", ["plot", kind, rides["csv"], "-o", "a.png"]


def stop_commands(rows):
    rides, tracks = inputs.rides(rows, "csv", SEED), inputs.tracks(rows, "csv", SEED)
    known = DATA / f"known-{rows}.txt"
    command(*HDBGEO, "stops", rides, "--stops", known)
    yield "pick-ups", ["stops", rides]
    yield "trips, with `--flows`", ["stops", inputs.trips(rows, SEED), "--flows", "a.geojson"]
    yield "tracks", ["stops", tracks]
    yield "tracks from Parquet", ["stops", inputs.tracks(rows, "parquet", SEED)]
    yield "tracks from GPX", ["stops", inputs.tracks(rows, "gpx", SEED)]
    for options in "-o a.csv", "--stays a.csv", "--map a.html":
        yield f"tracks, `{options}`", ["stops", tracks, *options.split()]
    for options in [
        "--stops a.txt",
        "--counts a.csv",
        "--counts a.csv --timezone Europe/Berlin",
        "--stops a.csv --sum fare --mean passengers --name vehicle",
        "--stops a.csv --spacing 200m --max-walk 200m",
        "-o a.xlsx --stops a.xlsx",
        "-o a.gpkg --stops a.gpkg",
        "--footprints a.geojson",
        "--map a.html",
        "--registry a.geojson",
    ]:
        yield f"pick-ups, `{options}`", ["stops", rides, *options.split()]
    yield "pick-ups, `--known`", ["stops", rides, "--known", known, "--stops", "a.csv"]
    for extension in "csv.gz", "zip", "xlsx":
        source = inputs.rides(rows, extension, SEED)
        yield f"pick-ups from {extension}", ["stops", source, "--stops", "a.csv"]


def python_calls(rows):
    for name, shape in shapes.SHAPES.items():
        town = shape(rows, SEED)
        yield (
            f"`cluster` and centroids: {name.replace('_', ' ')}",
            lambda town=town: hdbgeo.cluster(*town).centroids,
        )
    rides, same = shapes.rides(rows, SEED), np.full(rows, 10.0)
    yield "`cluster`: one position", partial(hdbgeo.cluster, same, same)
    yield "`cluster`: rides", partial(hdbgeo.cluster, *rides)
    yield (
        "`cluster`: rides in groups of 100",
        partial(hdbgeo.cluster, *rides, by=np.arange(rows) // 100),
    )
    yield "`cluster`: rides, OPTICS", partial(hdbgeo.cluster, *rides, algorithm="optics")
    tree = hdbgeo.hierarchy(*rides)
    yield "`Hierarchy.select`", partial(tree.select, 7)
    yield "`Hierarchy.sweep`, 20 values", partial(tree.sweep, range(1, 21))
    yield "`Hierarchy.linkage`", tree.linkage
    yield "`snap`", partial(hdbgeo.snap, *shapes.rides(rows, SEED + 1), *rides)
    space = np.column_stack([*rides, np.random.default_rng(0).normal(0, 1e-5, rows)])
    yield (
        "`HDBSCAN`, three Euclidean columns",
        partial(hdbgeo.HDBSCAN(metric="euclidean").fit, space),
    )
    frame = geopandas.GeoDataFrame(geometry=geopandas.points_from_xy(*rides[::-1]), crs=4326)
    yield "`cluster_frame`", partial(hdbgeo.cluster_frame, frame)
    for library in pandas, polars:
        log = library.read_parquet(inputs.rides(rows, "parquet", SEED))
        fixes = library.read_parquet(inputs.tracks(rows, "parquet", SEED))
        yield f"`cluster_frame`: {library.__name__}", partial(hdbgeo.cluster_frame, log)
        yield f"`find_stays`: {library.__name__}", partial(hdbgeo.find_stays, fixes)
        for name, table in ("pick-ups", log), ("tracks", fixes):
            yield (
                f"`find_stops` and its rows: {name}, {library.__name__}",
                lambda table=table: hdbgeo.find_stops(table).rows,
            )


def at_all_sizes(work, measure):
    rows = {}
    for size in SIZES:
        for name, job in work(size):
            (cost,) = side_by_side(partial(measure, job), rounds=2)
            rows.setdefault(name, {"work": name})[f"{size:,} rows, s"] = cost.seconds
            if size == SIZES[-1] and cost.megabytes:
                rows[name]["MB"] = round(cost.megabytes)
    return rows.values()


def stages():
    command(
        *HDBGEO,
        "cluster",
        inputs.rides(SIZES[-1], "csv", SEED),
        "-o",
        "a.geojson",
        "--centroids",
        "b.geojson",
        "--summary",
        "c.json",
    )
    summary = json.loads((DATA / "out" / "c.json").read_text())
    for stage, peak in summary["peak_megabytes"].items():
        yield {
            "stage": stage.replace("_", " "),
            "seconds": summary["seconds"][stage],
            "peak so far, MB": peak,
        }


def main():
    for title, work in ("Commands", commands), ("The stops command", stop_commands):
        markdown(title, at_all_sizes(work, lambda arguments: command(*HDBGEO, *arguments)))
    markdown("Python calls", at_all_sizes(python_calls, call))
    markdown("Stages", stages())
