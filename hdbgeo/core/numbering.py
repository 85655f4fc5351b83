"""Numbers clusters by falling size; equal sizes go by their lowest member, then by group."""

import numpy as np

from hdbgeo.core.cloud import Cloud, Keys
from hdbgeo.native.kernel import Array, kernel


def number_clusters(cloud: Cloud, clusters: Array, count: int) -> tuple[Array, Array, Array]:
    """Each row's label; and for each label, its old number and its size."""
    size, lowest = tally(cloud, clusters, count)
    groups = None if cloud.groups is None else cloud.groups[lowest]
    order = size_order(size, (cloud.keys[0][lowest], cloud.keys[1][lowest]), groups)
    label_of = np.full(count + 1, -1, np.int32)  # noise, -1, finds the last entry
    label_of[order] = np.arange(len(order))
    labels = np.empty(cloud.rows, np.int32)
    _relabel.over(cloud.rows, clusters, label_of, labels)
    return labels, order, size[order]


def tally(cloud: Cloud, clusters: Array, count: int) -> tuple[Array, Array]:
    """The size of each cluster, and its lowest row."""
    size, lowest = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    weights = np.empty(0, np.int64) if cloud.weights is None else cloud.weights
    _tally(clusters, weights, cloud.keys, size, lowest, np.full(count + 1, np.inf))
    return size[:-1], lowest[:-1]


def size_order(size: Array, lowest: Keys, groups: Array | None) -> Array:
    """The clusters that have members, in the order of their labels."""
    order = np.lexsort((*([] if groups is None else [groups]), lowest[1], lowest[0], -size))
    return order[: np.count_nonzero(size)]


@kernel
def _tally(
    clusters: Array, weights: Array, keys: Keys, size: Array, lowest: Array, least_key: Array
) -> None:
    first, second = keys
    for row in range(len(clusters)):
        cluster = clusters[row]
        size[cluster] += weights[row] if len(weights) else 1
        if first[row] <= least_key[cluster] and (
            first[row] < least_key[cluster] or second[row] < second[lowest[cluster]]
        ):
            lowest[cluster], least_key[cluster] = row, first[row]


@kernel
def _relabel(start: int, stop: int, clusters: Array, label_of: Array, labels: Array) -> None:
    for row in range(start, stop):
        labels[row] = label_of[clusters[row]]
