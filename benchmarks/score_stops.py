"""Scores found stops against a city's official ones, matched one to one within 30 m."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial import KDTree

from hdbgeo.registry.matching import vectors_m

WITHIN_M = 30


def matches(found, official):
    near = KDTree(official).sparse_distance_matrix(KDTree(found), WITHIN_M, output_type="ndarray")
    graph = csr_matrix((np.ones(len(near)), (near["i"], near["j"])), (len(official), len(found)))
    return int((maximum_bipartite_matching(graph) >= 0).sum())


def score(lat, lon, stops):
    """Precision against the table's `served` stops, recall of its `observed` ones, and F1."""
    if not len(lat):
        return 0.0, 0.0, 0.0
    found = vectors_m(lat, lon)
    official = vectors_m(stops["lat"].to_numpy(), stops["lon"].to_numpy())
    served, observed = (official[stops[name].to_numpy()] for name in ("served", "observed"))
    precision, recall = matches(found, served) / len(lat), matches(found, observed) / len(observed)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)
