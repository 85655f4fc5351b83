"""Tiny tiles, run one after another in this process, against the one-machine result."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdbgeo
from benchmarks import shapes
from hdbgeo.errors import ignore
from hdbgeo.parameters import check_parameters
from hdbgeo.reading import ReadOptions
from hdbgeo.tiled.clustering import rows_of_log, write_labeled
from hdbgeo.tiled.context import Context
from hdbgeo.tiled.crew import crew_of
from hdbgeo.tiled.pieces import Source, split_inputs
from hdbgeo.tiled.piecewise import PiecewiseLog
from hdbgeo.tiled.run import TiledRun
from hdbgeo.tiled.scratch import Scratch
from tests.places import towns
from tests.tiled.pools import OneByOne


def run_tiled(paths, tile_sites, reading=None, most_sites=10**7, **parameters):
    scratch, out = Scratch(tempfile.mkdtemp(dir=Path.cwd())), tempfile.mkdtemp(dir=Path.cwd())
    pool, source = OneByOne(most_sites), Source(reading or ReadOptions(), scratch, "", False)
    inputs = split_inputs(paths, None, ignore, 1)
    pieces = PiecewiseLog(source, inputs, crew_of(pool, scratch, tile_sites), ignore)
    context = Context(check_parameters(**parameters), scratch, True, tile_sites)
    run = TiledRun(context, pieces.read().parts, pool, ignore)
    found = run.cluster(rows_of_log)
    write_labeled(pieces, run, out, {})
    return found, pa.concat_tables(map(pq.read_table, sorted(Path(out).iterdir()))), run.statistics


def check(table, tile_sites, reading=None, **parameters):
    pq.write_table(table, "in.parquet", row_group_size=1 + table.num_rows // 3)
    found, labeled, statistics = run_tiled(("in.parquet",), tile_sites, reading, **parameters)
    roles = {"weight": reading.weight, "by": reading.by} if reading else {}
    rows, centroids = hdbgeo.cluster_frame(table, **parameters, **roles, unit="degrees")
    assert labeled.select(rows.column_names).to_pydict() == rows.to_pydict()
    assert found.table().to_pydict() == centroids.to_pydict()
    assert found.noise == rows["cluster"].to_pylist().count(-1)
    arrays = {name: table[name] for name in roles}
    expected = hdbgeo.cluster(table["lat"], table["lon"], **parameters, **arrays)
    assert found.footprints.tolist() == expected.footprints().tolist()
    return statistics


@settings(max_examples=80)
@given(
    towns(200),
    st.integers(5, 40),
    st.integers(2, 7),
    st.sampled_from([2, 5, 9, 25]),
    st.integers(0, 99),
)
def test_tiny_tiles(town, tile_sites, min_pts, max_eps, seed):
    rng, rows = np.random.default_rng(seed), len(town[0])
    table = pa.table({
        "lat": town[0], "lon": town[1], "weight": rng.choice([1, 1, 3], rows),
        "by": pa.array(rng.choice(list("aaab"), rows), pa.string()),
    })  # fmt: skip
    reading = ReadOptions(weight="weight", by="by") if seed % 2 else None
    check(table, tile_sites, reading, min_pts=min_pts, eps=2, max_eps=max_eps)


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_components_that_cross_many_tiles(shape):
    lat, lon = shapes.SHAPES[shape](30_000, 2)
    assert check(pa.table({"lat": lat, "lon": lon}), 1000, max_eps=25)["tiles"] > 4


def test_a_component_too_large_for_a_worker_is_an_error():
    lat, lon = shapes.line(5000, 0)
    pq.write_table(pa.table({"lat": lat, "lon": lon}), "in.parquet")
    with pytest.raises(hdbgeo.InputError, match=r"about 5,\d+ distinct positions.*takes 2,000"):
        run_tiled(("in.parquet",), 500, most_sites=2000, max_eps=50)


def test_csv_files_that_differ_get_one_schema():
    Path("a.csv").write_text("lat,lon,n,id,note\n1.5,2.5,1,12,\n,,2,13,\n")
    Path("b.csv").write_text("lat,lon,n,id,cluster\n1.5,2.5,0.5,007,x\n")
    Path("c.csv").write_text("lat,lon\n")
    labeled = run_tiled(("a.csv", "b.csv", "c.csv"), 10, min_pts=2, max_eps=9)[1].to_pydict()
    assert labeled["n"] == [1, 2, 0.5] and labeled["id"] == ["12", "13", "007"]
    assert labeled["cluster"] == [0, None, 0] and labeled["cluster_1"] == [None, None, "x"]


def test_what_is_no_fix_is_decided_for_all_pieces_together():
    lat, lon = (angle.round(6) for angle in shapes.rides(300, 1))
    pile = np.full(200, lat[0].round(1)), np.full(200, lon[0].round(1))  # a whole piece, and more
    check(
        pa.table({"lat": np.append(lat, pile[0]), "lon": np.append(lon, pile[1])}), 99, max_eps=25
    )
    assert run_tiled(("in.parquet",), 99, max_eps=25)[1]["cluster"].null_count == 200


def test_a_large_integer_in_one_file_and_a_float_in_another():
    for name, value in ("a", 2**60 + 1), ("b", 0.5):
        pq.write_table(pa.table({"lat": [7.0], "lon": [8.0], "id": [value]}), name)
    labeled = run_tiled(("a", "b"), 99, max_eps=25)[1]
    assert labeled["id"].to_pylist() == [str(2**60 + 1), "0.5"]
