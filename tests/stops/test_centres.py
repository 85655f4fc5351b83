import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import hdbgeo
from tests.places import ORIGINS, around, towns
from tests.reference import haversine


def one_cluster(lat, lon, center, weight):
    return hdbgeo.cluster(lat, lon, min_pts=2, eps=3e7, center=center, weight=weight).centroids


def distances(lat, lon, centre):
    return haversine(lat, lon, *np.reshape(centre, (2, 1)))[:, 0]


@given(towns(60), st.integers(0, 99))
def test_centres_and_radii(town, seed):
    lat, lon = town
    if len(lat) < 2:
        return
    weight = np.random.default_rng(seed).choice([1, 1, 1, 1 + seed % 9], len(lat))
    median, medoid = (one_cluster(lat, lon, center, weight) for center in ("median", "medoid"))
    best_member = (weight @ haversine(lat, lon, lat, lon)).min()
    assert weight @ distances(lat, lon, (medoid.lat, medoid.lon)) == pytest.approx(best_member)
    assert (medoid.lat[0], medoid.lon[0]) in zip(lat, lon, strict=True)

    origin = median.lat[0], median.lon[0]
    away = distances(lat, lon, origin)
    improved = minimize(
        lambda step: weight @ distances(lat, lon, around(origin, step[:1], step[1:])),
        [0.3, 0.2],
        method="Nelder-Mead",
    )
    assert weight @ away <= min(improved.fun, best_member) * (1 + 1e-9) + 1e-4 * weight.sum()
    assert median.max_radius_m[0] == pytest.approx(away.max(), abs=1e-3)
    within = np.quantile(away.repeat(weight), 0.9, method="inverted_cdf")
    assert median.radius_m[0] == pytest.approx(within, abs=1e-3)


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("center", ["median", "mean", "medoid"])
def test_a_cross_is_centred_anywhere(origin, center):
    lat, lon = around(origin, [-2, 2, 0, 0, 0], [0, 0, -2, 2, 0])
    found = one_cluster(lat, lon, center, None)
    assert distances(found.lat, found.lon, origin) < 1e-3


def test_the_median_of_a_square_and_a_far_point_is_where_the_pulls_cancel():
    east, north = np.array([-1.0, -1, 1, 1, 5000]), np.array([-1.0, 1, -1, 1, 0])
    found = one_cluster(*around((50, 8), east, north), "median", None)
    x = distances(found.lat, found.lon, (50, 8))[0]
    assert abs(((east - x) / np.hypot(east - x, north)).sum()) < 1e-3
