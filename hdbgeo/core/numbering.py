"""Numbers clusters by falling size; equal sizes go by their lowest member, then by group."""

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.cloud import Cloud, Keys
from hdbgeo.native.kernel import kernel

_MOST_FOR_LEXSORT = 500  # it takes five times as long as sorting by one key


def number_clusters(cloud: Cloud, clusters: Int32s, count: int) -> tuple[Int32s, Int64s, Int64s]:
    """Each row's label; and for each label, its old number and its size."""
    size, lowest = count_members(cloud, clusters, count)
    groups = None if cloud.groups is None else cloud.groups[lowest]
    order = size_order(size, (cloud.keys[0][lowest], cloud.keys[1][lowest]), groups)
    label_of = np.full(count, -1, np.int32)
    label_of[order] = np.arange(len(order))
    labels = np.empty(cloud.rows, np.int32)
    _relabel.over(cloud.rows, clusters, label_of, labels)
    return labels, order, size[order]


def count_members(cloud: Cloud, clusters: Int32s, count: int) -> tuple[Int64s, Int64s]:
    """The size of each cluster, and its lowest row."""
    size, lowest = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    weights = np.empty(0, np.int64) if cloud.weights is None else cloud.weights
    _tally(clusters, weights, cloud.keys, size, lowest, np.full(count + 1, np.inf))
    return size[1:], lowest[1:]


def size_order(size: Int64s, lowest: Keys, groups: Int32s | None) -> Int64s:
    """The clusters that have members, in the order of their labels."""
    keys = [key for key in (groups, lowest[1], lowest[0], -size) if key is not None]
    order, tied = np.arange(len(size)), np.arange(len(size))
    if len(size) > _MOST_FOR_LEXSORT:
        order, tied = _rough_order(size, lowest[0])
    order[tied] = order[tied][np.lexsort([key[order[tied]] for key in keys])]
    return order[: np.count_nonzero(size)]


def _rough_order(size: Int64s, key: Floats) -> tuple[Int64s, Int64s]:
    """By falling size and then by this key; and the places in it of those that tie in both."""
    order, count = np.argsort(key), len(size)
    rank = np.searchsorted(np.unique(size), size[order])
    order = order[np.sort(np.arange(count) - rank * count) % count]
    is_tie = (np.diff(size[order]) == 0) & (np.diff(key[order]) == 0)
    return order, np.flatnonzero(np.append(is_tie, False) | np.append(False, is_tie))


@kernel
def _tally(
    clusters: Int32s, weights: Int64s, keys: Keys, size: Int64s, lowest: Int64s, least_key: Floats
) -> None:
    first, second = keys
    for row in range(len(clusters)):
        cluster = clusters[row] + 1  # noise gets the first entry
        size[cluster] += weights[row] if len(weights) else 1
        if first[row] <= least_key[cluster] and (
            first[row] < least_key[cluster] or second[row] < second[lowest[cluster]]
        ):
            lowest[cluster], least_key[cluster] = row, first[row]


@kernel
def _relabel(start: int, stop: int, clusters: Int32s, label_of: Int32s, labels: Int32s) -> None:
    for row in range(start, stop):
        labels[row] = label_of[clusters[row]] if clusters[row] >= 0 else -1
