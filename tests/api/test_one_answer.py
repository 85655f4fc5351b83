"""The command and Python give one answer for the same data."""

import json
import warnings

import geopandas
import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdbgeo
from tests.places import SAMPLE, along_parallel, towns
from tests.program import hdbgeo as command
from tests.program import properties

GROUPS = [
    ["", None, "a"],
    [1.0, float("nan"), None, 2.5],
    [2**53, 2**53 + 1, None],
    ["1", "1.0", "01"],
    [True, False],
]
KINDS = {
    "Arrow": (lambda table: table, lambda frame: frame),
    "Polars": (polars.from_arrow, lambda frame: frame.to_arrow()),
    "pandas": (
        lambda table: table.to_pandas(types_mapper={pa.int64(): pandas.Int64Dtype()}.get),
        pa.Table.from_pandas,
    ),
}


def columns(table, names):
    return {name: table[name].to_pylist() for name in names}


@settings(max_examples=20)
@given(towns(60), st.sampled_from(GROUPS), st.integers(0, 999))
def test_groups_weights_unusable_rows_and_warnings(town, groups, seed):
    rng = np.random.default_rng(seed)
    faults = np.transpose([(0, 0), (np.nan, 1), (99, 1), (-1, -1)] + [(12.3, 45.6)] * 5)
    lat, lon = rng.permutation(np.hstack([town, faults]), axis=1)
    weight = rng.choice([1, 2, 5, 1, 2, 5, 0.5, np.nan], len(lat))
    by = [groups[index] for index in rng.integers(len(groups), size=len(lat))]
    table = pa.table({"lat": np.append(lat, [7] * 9), "lon": np.append(lon, [8] * 9)})
    table = table.append_column("n", [[*weight, *[1] * 9]]).append_column("g", [by + by[:9]])
    pq.write_table(table, "in.parquet")
    outputs = "-o", "rows.parquet", "--centroids", "stops.parquet", "--summary", "-"
    arguments = "cluster", "in.parquet", "--by", "g", "--weight", "n", *outputs
    try:
        hdbgeo.cluster_frame(table, by="g", weight="n")
    except hdbgeo.InputError as error:  # so many rows are bad that the reading must be wrong
        assert str(error).partition(": ")[2] in command(*arguments, status=1).stderr
        return
    done = command(*arguments)
    rows, stops = pq.read_table("rows.parquet"), pq.read_table("stops.parquet")
    results, figures = (
        ("cluster", "probability", "outlier_score"),
        ("count", "lat", "lon", "radius_m"),
    )

    for to_kind, to_arrow in KINDS.values():
        with warnings.catch_warnings(record=True, action="always") as caught:
            labeled, centroids = hdbgeo.cluster_frame(to_kind(table), by="g", weight="n")
        assert type(labeled) is type(centroids) is type(to_kind(table))
        assert columns(to_arrow(labeled), results) == columns(rows, results)
        assert columns(to_arrow(centroids), figures) == columns(stops, figures)
        assert [str(one.message) for one in caught] == json.loads(done.stdout)["warnings"]

    valid = np.isin(table["n"], [1, 2, 5]) & (np.abs(table["lat"]) <= 90)
    part = table.filter(valid)
    result = hdbgeo.cluster(part["lat"], part["lon"], weight=part["n"], by=part["g"].to_pylist())
    labels = [
        int(n) if usable else None for n, usable in zip(result.labels, result.usable, strict=True)
    ]
    assert labels == rows.filter(valid)["cluster"].to_pylist()


@pytest.mark.parametrize(
    ("by", "sizes"),
    [
        (["", "", None, None], [4]),
        (pandas.array([2**53, 2**53 + 1, 2**53 + 1, None]), [2]),
        ([1, "1", "a", None], [2]),
    ],
)
def test_what_counts_as_one_group(by, sizes):
    assert hdbgeo.cluster([7] * 4, [8] * 4, by=by, min_pts=2).sizes.tolist() == sizes
    frame = pandas.DataFrame({"lat": 7, "lon": 8, "by": by})
    assert hdbgeo.cluster_frame(frame, by="by", min_pts=2)[1]["count"].tolist() == sizes


def test_a_plain_frame_is_read_as_a_file_would_be():
    lat, lon = along_parallel([0, 1, 2, 3, 900])
    cells = {
        "Breite": [f"{y:.7f}".replace(".", ",") for y in lat],
        "Länge": lon,
        7: [1, "a", {}, 2, 3],
    }
    frame = pandas.DataFrame(cells | {"cluster": list("vwxyz")}, index=list("abcda"))
    before = frame.copy()
    labeled, centroids = hdbgeo.cluster_frame(frame)
    assert labeled["cluster"].tolist() == [0, 0, 0, 0, -1] and frame.equals(before)
    assert labeled.index.equals(frame.index) and labeled["cluster_1"].tolist() == list("vwxyz")
    assert list(centroids) == [
        "cluster",
        "count",
        "lat",
        "lon",
        "radius_m",
        "max_radius_m",
        "stability",
    ]
    with pytest.raises(hdbgeo.InputError, match="collect it first"):
        hdbgeo.cluster_frame(polars.LazyFrame({"lat": [1], "lon": [2]}))
    with pytest.raises(hdbgeo.InputError, match="--strict"):
        hdbgeo.cluster_frame(pa.table({"y": [7, None], "x": [8, 8]}), strict=True)


def test_centroids_make_a_table_as_they_are():
    rides = geopandas.read_file(SAMPLE / "pickups.geojson")
    centroids = hdbgeo.cluster(rides.geometry.y, rides.geometry.x).centroids
    assert pandas.DataFrame(centroids).equals(pandas.DataFrame(centroids._asdict()))
    assert pandas.DataFrame(centroids).shape == polars.DataFrame(centroids).shape == (14, 7)


def test_python_and_the_command_share_a_registry():
    rides = pandas.read_csv(SAMPLE / "pickups.csv")
    found = hdbgeo.cluster(rides.lat, rides.lon).centroids
    named = hdbgeo.register(found, "stops.geojson")
    assert named.stop_id.tolist() == list(range(1, 15)) and "stop_id" not in found
    rides[50:].to_csv("later.csv")
    command("cluster", "later.csv", "--registry", "stops.geojson")
    assert properties("stops.geojson", "runs_seen")[0] == 2
    assert hdbgeo.register(found, "stops.geojson").stop_id.tolist() == named.stop_id.tolist()


def test_an_arrow_tables_own_coordinate_system_counts():
    rides = geopandas.read_file(SAMPLE / "pickups.geojson")
    rides.to_crs(2056).to_parquet("in.parquet")
    for table in pq.read_table("in.parquet"), pa.table(rides.to_crs(2056).to_arrow()):
        assert hdbgeo.cluster_frame(table)[1]["lat"][0].as_py() == pytest.approx(47, abs=1e-4)


@pytest.mark.parametrize(
    "by", [pandas.cut(range(8), 2), pandas.array([2**62 + 1] * 4 + [None] * 4)]
)
def test_a_pandas_frames_groups_come_back_as_they_were(by):
    frame = pandas.DataFrame(
        {"lat": 7.5, "lon": 8.5, "g": by, "odd": pandas.Series(["\ud800"] * 8, dtype=object)}
    )
    frame = pandas.concat([frame, frame[["odd"]]], axis=1)
    centroids = hdbgeo.cluster_frame(frame, by="g")[1]
    assert centroids["g"].dtype == frame["g"].dtype and set(centroids["g"]) == set(frame["g"])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: hdbgeo.cluster_frame(pandas.DataFrame([[7.5, 8.5]]), lat=1, lon=2), "both name"),
        (lambda: hdbgeo.cluster_frame(pa.table({"y": [7], "x": [8]}), epss=3), "no keyword 'epss'"),
        (
            lambda: hdbgeo.cluster_frame(
                pa.table({"y": [7], "x": [8], "w": ["1,000"]}), weight="w"
            ),
            "--decimal",
        ),
        (
            lambda: hdbgeo.register(
                {"lat": [np.nan], "lon": [1], "count": [4], "radius_m": [1]}, "r.geojson"
            ),
            "NaN",
        ),
        (lambda: hdbgeo.register(hdbgeo.cluster([7] * 4, [8] * 4).centroids, "r.csv"), "geojson"),
    ],
)
def test_mistakes_from_python(call, cause):
    with pytest.raises(hdbgeo.HdbgeoError, match=cause):
        call()
