"""Splits clusters of stays into the two sides of a road."""

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Integers

_LEAST_AGREEMENT = 0.4  # the length of the mean of unit vectors


def sides_of(cluster: Int32s, heading: Floats, least: int) -> Int32s:
    """A side for each stay, from 0. A cluster has two if `least` stays run each way along it."""
    way = np.nan_to_num(np.exp(1j * np.radians(heading)))
    # Doubling the angles makes opposite headings agree, so their mean is the line of the road.
    doubled = np.bincount(cluster, (way * way).real), np.bincount(cluster, (way * way).imag)
    along = np.cos(np.radians(heading) - np.arctan2(doubled[1], doubled[0])[cluster] / 2)
    forth, back = (np.bincount(cluster, runs) for runs in (along > 0, along < 0))
    is_lesser = np.where((back > forth)[cluster], along > 0, along < 0)
    is_split = np.minimum(forth, back) >= least
    codes = 2 * cluster.astype(np.int64) + (is_lesser & is_split[cluster])
    return np.unique(codes, return_inverse=True)[1].astype(np.int32)


def mean_ways(side: Integers, ways: Floats) -> Floats:
    """For each side the unit vector along which its stays run; zeros if they do not agree."""
    sums = np.column_stack([np.bincount(side, axis) for axis in ways.T])
    length = np.linalg.norm(sums, axis=1)
    agree = length > _LEAST_AGREEMENT * np.bincount(side)
    return sums / np.where(agree, length, np.inf)[:, None]
