"""Scores found stops against a city's official ones."""

import numpy as np
from scipy.sparse.csgraph import structural_rank
from sklearn.neighbors import NearestNeighbors

from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.tracks.geometry import vectors

WITHIN_M = 30


def in_metres(lat, lon):
    return vectors(np.array(lat, float), np.array(lon, float)) * EARTH_RADIUS_M


def score(lat, lon, stops):
    """Precision against the table's `served` stops, recall of its `observed` ones, and F1."""
    if not len(lat):
        return 0.0, 0.0, 0.0
    index = NearestNeighbors(radius=WITHIN_M).fit(in_metres(lat, lon))
    is_near = index.radius_neighbors_graph(in_metres(stops["lat"], stops["lon"]))
    served, observed = (is_near[stops[name].to_numpy()] for name in ("served", "observed"))
    # The structural rank is the most pairs that can be made with no stop in two of them.
    precision = structural_rank(served) / len(lat)
    recall = structural_rank(observed) / observed.shape[0]
    return precision, recall, 2 * precision * recall / (precision + recall or 1)
