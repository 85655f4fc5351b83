import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from benchmarks.shapes import rides
from hdbgeo.core.cloud import on_sphere
from hdbgeo.core.pairs import pairs_within
from hdbgeo.native.threads import running
from tests import reference
from tests.core.test_deep_trees import nested_town
from tests.native.modes import fewer_examples_if_plain, too_large_for_plain
from tests.places import along_parallel, towns


def check(queries, targets, radius_m):
    with running(3):
        found = pairs_within(queries, targets, radius_m)
    metres = reference.haversine(*queries.keys, *targets.keys)
    within = np.rint(metres * 1e4) <= np.rint(np.reshape(radius_m, (-1, 1)) * 1e4)
    if queries.groups is not None:
        within &= np.equal.outer(queries.groups, targets.groups) & (targets.groups >= 0)
    order = np.lexsort((found.target, found.query))
    np.testing.assert_array_equal([found.query, found.target[order]], np.nonzero(within))
    # Near the antipode, haversine itself loses digits.
    np.testing.assert_allclose(found.distance_m[order], metres[within], rtol=1e-12, atol=0.51e-4)


@pytest.mark.usefixtures("blocks")
@fewer_examples_if_plain
@given(towns(200), st.integers(0, 2**32), st.booleans())
def test_pairs_equal_brute_force(town, seed, grouped):
    rng, (lat, lon) = np.random.default_rng(seed), town

    def some(codes):
        rows = rng.integers(0, len(lat) or 1, rng.integers(0, len(lat) + 1))
        groups = rng.choice(np.int32(codes), len(rows)) if grouped else None
        return on_sphere(lat[rows], lon[rows], rng.integers(1, 4, len(rows)), groups)

    queries, targets = some([-1, 0, 2, 2, 5, 9]), some([-1, 1, 2, 2, 5])
    check(queries, targets, rng.choice([0, 1, 4, 12.5, 200, 2e6, np.inf], queries.rows))


@pytest.mark.parametrize("radius_m", [0.002, 30])
def test_in_a_deep_tree(radius_m):
    cloud = on_sphere(*nested_town((10, 180))[:2])
    check(on_sphere(*(key[::9].copy() for key in cloud.keys)), cloud, radius_m)


@pytest.mark.parametrize("radius_m", [1.5e7, 1.99e7, 2.1e7])
def test_radii_that_reach_the_far_side(radius_m):
    lat, lon = np.random.default_rng(0).normal(0, 1, (2, 60))
    check(on_sphere(lat + 40, lon + 10), on_sphere(lon - 40, lat - 170), radius_m)


def test_the_radius_itself_is_within():
    cloud = on_sphere(*along_parallel([0, 10, 20.001]))
    found = pairs_within(cloud, cloud, 10)
    assert sorted(zip(*found, strict=True)) == [
        (0, 0, 0), (0, 1, 10), (1, 0, 10), (1, 1, 0), (2, 2, 0)
    ]  # fmt: skip


@too_large_for_plain
def test_many_rides_on_any_number_of_threads():
    cloud, found = on_sphere(*map(np.array, rides(40_000, 2))), []
    for threads in 1, 5:
        with running(threads):
            found.append(pairs_within(cloud, cloud, 3))
    np.testing.assert_array_equal(*found)
    vectors = reference.vectors(*cloud.keys)
    counts = KDTree(vectors).query_ball_point(vectors, 3.00005, return_length=True)
    np.testing.assert_array_equal(np.bincount(found[0].query), counts)
