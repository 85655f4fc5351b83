"""Positions that are hard in different ways. Each function takes a row count and a seed."""

import numpy as np

from benchmarks.ride_log import ride_log, to_lat_lon

CITY = 48.85, 2.35


def rides(rows, seed):
    log = ride_log(rows, seed, origin=CITY)[0]
    return log["lat"].to_numpy(), log["lon"].to_numpy()


def tracks(rows, seed):
    """Vehicles that ping every few metres along the same 40 winding routes."""
    rng = np.random.default_rng(seed)
    heading = rng.uniform(0, 7, (40, 1)) + np.cumsum(rng.normal(0, 0.03, (40, 4000)), axis=1)
    routes = rng.normal(0, 2000, (2, 40, 1)) + np.cumsum(
        2 * np.array([np.cos(heading), np.sin(heading)]), axis=2
    )
    x, y = routes[:, rng.integers(0, 40, rows), rng.integers(0, 4000, rows)] + rng.normal(
        0, 3, (2, rows)
    )
    return tuple(angle.round(6) for angle in to_lat_lon(x, y, CITY))


def duplicates(rows, seed):
    return tuple(angle.round(4) for angle in rides(rows, seed))


def far_outlier(rows, seed):
    lat, lon = map(np.array, rides(rows, seed))
    lat[0], lon[0] = -40, -170
    return lat, lon


def lattice(rows, seed):
    row, column = np.divmod(np.random.default_rng(seed).permutation(rows), int(rows**0.5))
    return CITY[0] + row * 2e-5, CITY[1] + column * 2e-5


def one_cluster(rows, seed):
    x, y = np.random.default_rng(seed).uniform(0, rows**0.5, (2, rows))
    return to_lat_lon(x, y, CITY)


def line(rows, seed):
    """Gaps that keep growing make the deepest tree."""
    metres = np.cumsum(np.linspace(1, 20, rows))
    return np.full(rows, 10.0), np.random.default_rng(seed).permutation(metres / 111_195 - 100)


def world(rows, seed):
    rng = np.random.default_rng(seed)
    towns = rng.normal(size=(3, rows // 50 + 1))
    x, y, z = (towns / np.linalg.norm(towns, axis=0))[
        :, rng.integers(0, towns.shape[1], rows)
    ] + rng.normal(0, 1e-3, (3, rows))
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


SHAPES = {
    shape.__name__: shape
    for shape in (rides, tracks, duplicates, far_outlier, lattice, one_cluster, line, world)
}
