"""What is no fix never makes a stop, and true fixes at round values stay."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdbgeo
from hdbgeo.positions import placeholders
from tests.formats.files import positions, read
from tests.places import along_parallel, around, public, scatter


def town(origin=(47.3712, 8.5417), rows=300, spread=2000, decimals=6):
    return np.round(around(origin, *scatter(np.random.default_rng(1), rows, spread).T), decimals)


def dropped(fixes, others, weight=None):
    """Which of the others are no fixes. None of the fixes may be."""
    lat, lon = np.hstack([fixes, np.transpose(others)])
    weights = weight and [1] * fixes.shape[1] + [weight] * len(others)
    result = hdbgeo.cluster(lat, lon, weight=weights)
    assert result.usable[: fixes.shape[1]].all() and (result.labels[~result.usable] == -1).all()
    return (~result.usable[fixes.shape[1] :]).tolist()


@pytest.mark.parametrize(
    "place",
    [
        (0, 0),
        (-1, -1),
        (0.000001, -0.000317),
        (1, 1),
        (0, -1),
        (47.37121, 0),
        (0, 8.54173),
        (90, 180),
        (47.37, 8.54),
        (47, 8),
    ],
)
def test_piles_of_no_fixes(place):
    assert dropped(town(), [place] * 5) == [True] * 5
    assert dropped(town(), [place], weight=5) == [True]
    assert dropped(np.float32(town()).astype(float), np.float32([place] * 5)) == [True] * 5


@pytest.mark.parametrize(("decimals", "grid"), [(6, 2), (6, 3), (4, 2), (7, 1)])
def test_a_part_that_was_rounded_goes_whole(decimals, grid):
    fixes = town(rows=3000, spread=100 * 10 ** (4 - grid), decimals=decimals)
    rounded = fixes[:, ::4].round(grid).T
    assert np.mean(dropped(fixes[:, (fixes.round(grid) != fixes).any(0)], rounded)) > 0.9


def test_a_grid_goes_with_its_roundest_point_even_if_most_rows_are_on_it():
    grid = [(47.4, 8.5), (47.41, 8.5), (47.41, 8.51)] * 500
    assert all(dropped(town(rows=100), grid))


def test_true_fixes_at_round_values_stay():
    greenwich = town((51.4779, 0), spread=3000)
    assert not any(dropped(greenwich, [(51.47791, 0)] * 9 + [(51.5, 0)]))
    assert not any(dropped(town((-0.2, -78.5)), [(0, -78.45583)] * 9))
    amid_scatter = np.round(
        around((47.37, 8.54), *np.random.default_rng(0).normal(0, 3, (2, 9))), 6
    )
    assert not any(dropped(np.hstack([town(), amid_scatter]), [(47.37, 8.54)] * 5))
    assert not any(dropped(town(decimals=4), [(47.37, 8.54)] * 50))
    assert hdbgeo.cluster(*along_parallel([0] * 5 + [100] * 5)).sizes.tolist() == [5, 5]
    assert hdbgeo.cluster([0] * 5, [0] * 5, keep_round=True).sizes.tolist() == [5]


@pytest.mark.parametrize(
    ("name", "zeros"),
    [
        ("santiago_taxi_pickups", 0),
        ("geonames_cities500", 0),
        ("earthquakes_m55", 0),
        ("nyc_yellow_pickups", 684),
    ],
)
def test_real_data_loses_only_its_zeros(name, zeros):
    table = pq.read_table(public(f"real/{name}.parquet"))
    assert np.count_nonzero(~hdbgeo.cluster(table["lat"], table["lon"]).usable) == zeros


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 5))
def test_the_verdict_is_the_same_for_any_order_and_division(seed, parts):
    rng, fixes = np.random.default_rng(seed), town()
    rounded = fixes[:, : rng.integers(40)].round(rng.integers(4))
    marked = fixes[:, : rng.integers(4)] * [[1], [0]]
    rows = np.hstack([fixes, rounded, marked])

    def judged(part):
        lat, lon = part.copy()
        return placeholders.drop_no_fixes([(lat, lon, np.zeros(len(lat), np.uint8))], None)

    pieces = np.array_split(rng.permutation(rows, axis=1), parts, axis=1)
    assert placeholders.judge([judged(piece)[0][0] for piece in pieces]) == judged(rows)[1]


@pytest.mark.parametrize(
    "filler", [",", "0,0", "-1,-1", "NA,NA", "no fix,no fix", "999,999", "91,181"]
)
def test_a_log_that_is_mostly_without_a_fix_is_ordinary(filler):
    log = read("t,lat,lon\n" + f"1,{filler}\n" * 400 + "2,47.371,8.541\n" * 3)
    assert positions(log) == [None] * 400 + [(47.371, 8.541)] * 3


def test_placeholders_in_a_projected_system():
    log = read("x,y\n0,0\n-1,-1\n-9999,-9999\n2683000,1248000\n", crs="EPSG:2056")
    assert [place is None for place in positions(log)] == [True, True, True, False]


def test_a_hierarchy_leaves_them_out_but_keeps_the_rows_numbers():
    lat, lon = np.hstack([np.zeros((2, 5)), town(rows=40)])
    with pytest.warns(hdbgeo.HdbgeoWarning, match="5 at a placeholder"):
        tree = hdbgeo.hierarchy(lat, lon)
    alone = hdbgeo.hierarchy(lat[5:], lon[5:])
    assert tree.core_distances().tolist() == [np.inf] * 5 + alone.core_distances().tolist()
    assert tree.spanning_tree()["a"].min() >= 5 and len(tree.linkage()) == 44
    assert tree.select().labels.tolist() == [-1] * 5 + alone.select().labels.tolist()
