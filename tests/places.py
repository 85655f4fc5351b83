"""Positions for tests."""

import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from tests.reference import RADIUS

METRES_PER_DEGREE = np.radians(1) * RADIUS
ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "sample_data"
ORIGINS = [(51.5, 9.9), (10.0, 180.0), (90.0, 0.0), (-89.9999, 77.0), (0.0, 45.0), (-33.4, -70.6)]


def public(name):
    """A file of the public test data."""
    if not os.environ.get("HDBGEO_TEST_DATA"):
        pytest.skip("HDBGEO_TEST_DATA does not name the folder of public data")
    return Path(os.environ["HDBGEO_TEST_DATA"]).resolve() / name


def along_parallel(metres):
    """Points so many metres east of 20° E, at 10° N."""
    lon = 20 + np.array(metres, float) / (METRES_PER_DEGREE * np.cos(np.radians(10)))
    return np.full(len(lon), 10.0), lon


def around(origin, east, north):
    """Degrees for metres in the plane that touches the origin."""
    lat, lon = np.radians(origin)
    up = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    right = np.array([-np.sin(lon), np.cos(lon), 0])
    x, y, z = (RADIUS * up + np.outer(east, right) + np.outer(north, np.cross(up, right))).T
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def scatter(rng, count, spread=60):
    """Blobs of differing density, in metres."""
    blob = rng.integers(0, 1 + count // 12, count)
    centres = rng.uniform(-spread, spread, (count + 1, 2))
    return centres[blob] + rng.normal(size=(count, 2)) * rng.uniform(0.3, 6, count + 1)[blob, None]


@st.composite
def towns(draw, most=110):
    """Latitudes and longitudes anywhere on the globe, often full of ties and duplicates."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    points = scatter(rng, draw(st.integers(0, most)), draw(st.sampled_from([10, 60, 60, 3e6])))
    lattice = draw(st.sampled_from([None, None, 1, 4]))
    if lattice:
        points = np.round(points / lattice) * lattice
    if draw(st.integers(0, 5)) == 0:
        points[:, 1] = 0
    lat, lon = around(draw(st.sampled_from(ORIGINS)), *points.T)
    decimals = draw(st.sampled_from([5, 7, 12]))
    return lat.round(decimals), lon.round(decimals)


def all_of(result):
    """Every array of a result, to compare two."""
    rows = result.labels, result.probabilities, result.outlier_scores
    return [*rows, *result.centroids.values()]


def same_partition(labels, others):
    pairs = set(zip(labels.tolist(), others.tolist(), strict=True))
    same_noise = ((labels < 0) == (others < 0)).all()
    return same_noise and len(pairs) == len(set(labels.tolist())) == len(set(others.tolist()))
