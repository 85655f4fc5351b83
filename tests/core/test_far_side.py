"""Seen from its antipode, all of a town is almost equally far."""

import numpy as np
import pytest

import hdbgeo
from hdbgeo.core import boxtree, lightest, neighbours, spanning, sphere
from hdbgeo.core.cloud import on_sphere
from hdbgeo.native import plain
from tests.places import ORIGINS, around


def two_clumps(origin, spread, count):
    rng = np.random.default_rng(1)
    places = origin, (-origin[0], origin[1] - 180)
    return np.hstack([around(place, *rng.normal(0, spread, (2, count))) for place in places])


@pytest.mark.parametrize("spread", [0.05, 10, 1e5, 3e6])
@pytest.mark.parametrize("origin", ORIGINS[:3])
def test_the_bound_by_the_antipode_loses_no_edge(origin, spread):
    sites = on_sphere(*two_clumps(origin, spread, 90)).sites()
    tree = boxtree.build_tree(sites, spherical=True)
    dx, dy, dz = (np.subtract.outer(axis, axis) for axis in sites[:3])
    distances2 = dx * dx + dy * dy + dz * dz
    core2 = neighbours.core_distances2(tree, sites.weight, 95, np.inf)  # reaches the far side
    np.testing.assert_array_equal(core2, np.sort(distances2)[:, 94])
    weights2 = [
        np.sort(spanning.spanning_edges(searched, np.zeros(180), np.inf)[2])
        for searched in (tree, tree._replace(spherical=False))
    ]
    np.testing.assert_array_equal(*weights2)


def test_unit_vectors_are_as_exact_as_that_bound_needs():
    lat, lon = np.random.default_rng(0).uniform(-1, 1, (2, 5000)) * [[90], [180]]
    assert np.abs((sphere.embed(lat, lon)[:, :3] ** 2).sum(1) - 1).max() < 1e-15


def test_two_antipodal_clumps_take_little_more_work_than_one(monkeypatch):
    def leaves_scanned(lat, lon):
        scanned = []
        with monkeypatch.context() as patch:
            patch.setattr(plain, "ENABLED", True)
            patch.setattr(lightest, "_scan", lambda *args: scanned.append(1) or scan(*args))
            hdbgeo.hierarchy(lat, lon, threads=1)
        return len(scanned)

    scan, (lat, lon) = lightest._scan, two_clumps((40, 10), 100, 800)
    apart = leaves_scanned(lat[:800], lon[:800]) + leaves_scanned(lat[800:], lon[800:])
    assert leaves_scanned(lat, lon) < 1.3 * apart
