"""`stops` in tiny pieces and tiles, whose tasks run in this process, against one machine."""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings

from hdbgeo.cli.report import Report
from hdbgeo.errors import HdbgeoError
from hdbgeo.formats.staging import Staging
from hdbgeo.jobs import distributed
from hdbgeo.jobs.request import Job, Outputs, Target
from hdbgeo.jobs.stops import Request, stops
from hdbgeo.log import heads, time_examples
from hdbgeo.native.threads import running
from hdbgeo.network import logged
from hdbgeo.reading import ColumnOptions, ReadOptions
from hdbgeo.registry import timeline
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tiled import dask_pool
from hdbgeo.tracks import ordering, splitting, telling
from tests.tiled import logs
from tests.tiled.pools import OneByOne
from tests.tracks.logs import SEEDS, buses


@pytest.fixture(autouse=True)
def tiny_shares(monkeypatch):
    """So that small logs are sampled and divided as large ones are."""
    for module, name, value in [
        (distributed, "PIECE_ROWS", 200),
        (distributed, "TILE_SITES", 60),
        (ordering, "FIXES_PER_BATCH", 100),
        (telling, "_SAMPLE_ROWS", 150),
        (splitting, "_ROWS_PER_SPELL", 100),
        (heads, "HEAD_ROWS", 50),
        (logged, "_ROWS_AT_ONCE", 150),
        (timeline, "_ROWS_AT_ONCE", 150),
        (time_examples, "_EVENLY_SPREAD", 50),
    ]:
        monkeypatch.setattr(module, name, value)


def run(folder, pool, inputs=("log",), tables=(), known=None, **options):
    """All that a run leaves and says, or its error. Without a pool, one machine runs it."""
    os.makedirs(folder, exist_ok=True)
    outputs = Outputs(
        Target(f"{folder}/rows", "parquet"),
        **{name: Target(f"{folder}/{name}.csv", "csv") for name in ("stops", *tables)},
        summary=f"{folder}/summary.json",
        registry=f"{folder}/registry.geojson" if options.pop("registry", False) else None,
    )
    reading = ReadOptions.from_keywords({"kind": "any"} | options, ReadOptions._fields)
    request = Request(ColumnOptions.from_keywords(options), StopSettings(min_pts=3), known, outputs)
    with Staging() as staging, running(1):
        job = Job(inputs, reading, Report(quiet=True), staging)
        try:
            with patch.object(dask_pool, "connect", lambda *_: contextlib.nullcontext(pool)):
                distributed.stops_on_dask(job, request, "", None) if pool else stops(job, request)
        except HdbgeoError as error:
            return {"error": str(error)}
    summary = json.loads(Path(outputs.summary).read_text())
    of_the_run = "outputs", "dask", *Report(quiet=True).costs()
    rows = pq.read_table(f"{folder}/rows")
    return {
        "summary": {key: value for key, value in summary.items() if key not in of_the_run},
        "results": rows.select([n for n in rows.column_names if "stop_id" in n or "walk" in n]),
        "geometry": rows["geometry"],
        **{p.name: p.read_text() for p in Path(folder).glob("*.[cg]*")},
    }


def same(pool=None, **options):
    expected, found = run("one", None, **options), run("many", pool or OneByOne(), **options)
    assert found == expected
    assert not list(Path("many").glob(".*"))
    return found


def some_options(rng, **more):
    choices = {
        "by": "line", "name": "place", "sum": "fare", "mean": "people", "registry": True,
        "timezone": "Asia/Kolkata", "known": "known.csv", **more,
    }  # fmt: skip
    return {name: value for name, value in choices.items() if rng.random() < 0.5}


@pytest.mark.parametrize(
    ("kind", "tables"),
    [("tracks", ["stays"]), ("points", []), ("trips", ["flows"])],
)
@settings(max_examples=int(os.environ.get("HDBGEO_TEST_EXAMPLES", 120)) // 10)
@given(seed=SEEDS)
def test_any_log_in_any_pieces(kind, tables, seed):
    rng = np.random.default_rng(seed)
    with contextlib.chdir(tempfile.mkdtemp(dir=Path.cwd())):
        log = getattr(logs, kind)(rng)
        inputs = logs.scatter(rng, log)
        Path("known.csv").write_text("stop_id,lat,lon\na,51.53657,9.9268\nb,51.54,9.93\n")
        options = some_options(rng, **({} if kind == "tracks" else {"weight": "people"}))
        found = same(
            OneByOne(runs=1 + seed % 2),
            inputs=inputs,
            tables=[*tables, "counts", "footprints"],
            **options,
        )
    assert "error" not in found
    assert found["summary"]["kind"] == kind and found["summary"]["stops"] > 1


def in_files(*parts):
    os.mkdir("log")
    for number, part in enumerate(parts):
        part.to_csv(f"log/{number}.csv", index=False)


def bus_log():
    fixes = buses(6)
    when = pandas.Timestamp("2026-03-02") + pandas.to_timedelta(fixes.seconds, "s")
    return pandas.DataFrame(
        {"bus": fixes.vehicle, "time": when, "lat": fixes.lat, "lon": fixes.lon}
    )


def test_files_name_the_vehicles_as_the_user_named_the_files():
    in_files(*(own.drop(columns="bus") for _, own in bus_log().groupby("bus")))
    assert f"\n{os.path.join('log', '5.csv')}," in same(tables=["stays"])["stays.csv"]


def test_one_late_row_settles_the_order_of_day_and_month_for_all():
    log = logs.points(np.random.default_rng(0)).assign(time="03/04/2026 10:00")[
        ["time", "lat", "lon"]
    ]
    late = log.copy()
    late.iloc[333, 0] = "03/13/2026 10:00"
    in_files(log, late)
    assert "2026-03-04" in same(tables=["counts"])["counts.csv"]
    assert "--date-order" in same(inputs=("log/0.csv",), tables=["counts"])["error"]


def test_a_piece_of_broken_clocks_does_not_change_what_numbers_count():
    log = bus_log().assign(time=lambda log: log.time.dt.strftime("%Y%m%d%H%M%S"))
    in_files(log, log[:20].assign(time=7))
    assert "20 rows without a readable time" in same()["summary"]["warnings"][0]


def test_a_registry_takes_later_runs_alike():
    log = logs.points(np.random.default_rng(1), 900)[["time", "lat", "lon"]]
    when = pandas.Timestamp("2026-03-02") + pandas.to_timedelta(np.arange(len(log)) * 300, "s")
    log = log.assign(time=when.astype(str) + np.resize(["+01:00", "-05:00"], len(log)))
    in_files(log[:300], log[300:600], log[500:], log[:300].assign(lat=log.lat[:300].values + 1e-6))
    nights = [(0, 1), (1, 2), (3, 1), (0, 1, 2)]
    found = [same(inputs=tuple(f"log/{n}.csv" for n in own), registry=True) for own in nights]
    assert found[1]["summary"]["rows_passed_over"] and found[2]["summary"]["days_replaced"]


@pytest.mark.parametrize("tables", [[], ["stays"], ["flows"]])
def test_no_rows(tables):
    in_files(bus_log()[:0], bus_log()[:0])
    assert (
        same(tables=tables, name="bus", sum="bus", by="bus", registry=True)["summary"]["rows"] == 0
    )


def test_trips_beside_points_are_refused():
    rng = np.random.default_rng(0)
    in_files(logs.points(rng), logs.trips(rng))
    assert "holds trips, but" in same()["error"]


def test_visits_too_chained_for_a_worker_need_no_ceiling():
    in_files(logs.points(np.random.default_rng(0)))
    assert same(OneByOne(most_sites=5))["summary"]["stops"] == 16


def test_a_vehicle_too_large_for_a_worker_is_an_error():
    in_files(bus_log()[::2], bus_log()[1::2])
    assert "fixes, but a worker's memory takes 24" in run("many", OneByOne(most_sites=20))["error"]


def test_nested_columns_and_a_key_that_comes_late():
    rows = [
        {"bus": {"id": bus}, "fix": {"time": str(time), "lat": lat, "lon": lon}}
        for bus, time, lat, lon in bus_log().values
    ]
    rows[350] = rows[350] | {"n": 1}
    os.mkdir("log")
    for number, own in enumerate([rows[:100], rows[100:]]):
        Path(f"log/{number}.jsonl").write_text("\n".join(map(json.dumps, own)))
    summary = same(tables=["stays"], sum="n")["summary"]
    assert summary["columns"] == ["times from 'fix.time'", "vehicles from 'bus.id'"]


@pytest.mark.parametrize("filler", [None, 0.0])
def test_row_groups_without_any_position(filler):
    log = bus_log()
    log.loc[:199, ["lat", "lon"]] = filler
    log.to_parquet("log", row_group_size=100)
    assert same(tables=["stays"])["summary"]["skipped"] == 200


def test_positions_without_any_column():
    os.mkdir("log")
    place = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [8.12345, 47.12345]}}
    for name in "ab":
        Path(f"log/{name}.geojsonl").write_text(f"{json.dumps(place)}\n" * 2)
    assert same(registry=True)["summary"]["stops"] == 1


def test_files_that_spell_and_type_their_columns_differently():
    log = bus_log()
    in_files(log[::2], log[1::2].rename(columns={"time": "Time"}))
    assert same(tables=["stays"])["summary"]["stops"] == 8
    log[::2].to_parquet("a.parquet")
    log[1::2].astype({"bus": str, "time": str}).to_parquet("b.parquet")
    assert same(inputs=("a.parquet", "b.parquet"), tables=["stays"])["summary"]["stops"] == 8


@pytest.mark.parametrize(
    "kind", [pa.dictionary(pa.int32(), pa.string()), pa.string_view(), pa.large_string()]
)
def test_text_in_each_of_arrows_layouts(kind):
    table = pa.Table.from_pandas(bus_log().astype({"bus": str, "time": str}))
    texts = {name: table[name].cast(pa.string()).cast(kind) for name in ("bus", "time")}
    others = {"lat": table["lat"], "lon": table["lon"], "notes": [[b"\xff"]] * len(table)}
    pq.write_table(pa.table(texts | others), "log", 100)
    assert same(tables=["stays"], name="bus")["summary"]["stops"] == 8
