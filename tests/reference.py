"""The method by brute force, from its definition. It shares no code with hdbgeo."""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

RADIUS = 6_371_008.8
STEP = 1e-4


def haversine(lat, lon, to_lat, to_lon):
    """Metres, as a matrix."""
    north = np.radians(np.subtract.outer(lat, to_lat))
    east = np.subtract.outer(lon, to_lon)
    east = np.radians(east - 360 * np.round(east / 360))
    cosines = np.multiply.outer(np.cos(np.radians(lat)), np.cos(np.radians(to_lat)))
    share = np.sin(north / 2) ** 2 + cosines * np.sin(east / 2) ** 2
    return 2 * RADIUS * np.arcsin(np.sqrt(np.minimum(share, 1)))


def vectors(lat, lon):
    """In metres, from the globe's centre."""
    north, east = np.radians([lat, lon])
    return RADIUS * np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def arcs(chords):
    return 2 * RADIUS * np.arcsin(chords / (2 * RADIUS))


def levels_of(lat, lon):
    return np.rint(haversine(lat, lon, lat, lon) / STEP)


def density(level):
    return Fraction(0) if level == np.inf else Fraction(1, max(int(level), 1))


@dataclass
class Candidate:
    members: np.ndarray
    birth: float
    end: float = 0
    stability: Fraction = Fraction(0)
    deepest: float = np.inf
    children: list = field(default_factory=list)

    def best(self):
        return max(self.stability, sum(child.best() for child in self.children))


def parts(reach, points, below):
    count, part = connected_components(reach[np.ix_(points, points)] < below, directed=False)
    return [points[part == index] for index in range(count)]


def grow(reach, members, birth, size, exits, last):
    candidate, alive = Candidate(members, birth), members
    while True:
        # The level at which these points fall apart. Adding 1 keeps SciPy from dropping zeros.
        weights = np.minimum(reach[np.ix_(alive, alive)], 1e15) + 1
        level = minimum_spanning_tree(weights).max() - 1
        level = np.inf if level == 1e15 else level
        pieces = parts(reach, alive, level)
        large = [piece for piece in pieces if len(piece) >= size]
        staying = len(large[0]) if len(large) == 1 else 0
        candidate.stability += (len(alive) - staying) * (density(level) - density(birth))
        for point in np.setdiff1d(alive, np.concatenate([[], *large])):
            exits[point], last[point] = level, candidate
            candidate.deepest = min(candidate.deepest, level)
        if len(large) != 1:
            break
        alive = large[0]
    candidate.end = level
    candidate.children = [grow(reach, piece, level, size, exits, last) for piece in large]
    candidate.deepest = min([candidate.deepest, *(child.deepest for child in candidate.children)])
    return candidate


def choose(candidate, eps, leaf):
    below = sum(child.best() for child in candidate.children)
    if (
        not candidate.children
        or candidate.end <= eps
        or (not leaf and candidate.stability >= below)
    ):
        return [candidate]
    return [chosen for child in candidate.children for chosen in choose(child, eps, leaf)]


def number(clusters, keys):
    labels = np.full(len(keys), -1)
    ordered = sorted(clusters, key=lambda rows: (-len(rows), min(keys[row] for row in rows)))
    for label, rows in enumerate(ordered):
        labels[rows] = label
    return labels


def hybrid(levels, keys, min_pts, size, eps, ceiling=None, leaf=False):
    """Labels, probabilities, outlier scores, and stability per step by label. All in levels."""
    count = len(levels)
    probability, outlier = np.zeros(count), np.ones(count)
    if count < min_pts:
        return np.full(count, -1), probability, outlier, []
    core = np.sort(levels, axis=1)[:, min_pts - 1]
    reach = np.maximum(levels, np.maximum.outer(core, core))
    everyone, exits, last = np.arange(count), np.full(count, np.inf), {}

    def roots(level, *record):
        large = [part for part in parts(reach, everyone, level + 1) if len(part) >= size]
        return [grow(reach, part, level, size, *record) for part in large]

    if ceiling is not None:
        chosen = [c for root in roots(ceiling, exits, last) for c in choose(root, eps, leaf)]
    elif count < size:
        chosen = []
    else:
        root = grow(reach, everyone, np.inf, size, exits, last)
        if eps > 0 and not (root.children and root.end > eps):
            chosen = roots(eps, np.empty(count), {})
        else:
            chosen = [c for child in root.children for c in choose(child, eps, leaf)]

    for cluster in chosen:
        floor = max(cluster.end, eps, 1)
        probability[cluster.members] = floor / np.maximum(exits[cluster.members], floor)
    for point, candidate in last.items():
        floor = max(candidate.deepest, eps, 1)
        outlier[point] = 1 - floor / max(exits[point], floor) if exits[point] < np.inf else 1
    labels = number([cluster.members for cluster in chosen], keys)
    chosen.sort(key=lambda cluster: labels[cluster.members[0]])
    return labels, probability, outlier, [float(cluster.stability) for cluster in chosen]


def dbscan(levels, keys, min_pts, eps):
    cores = np.flatnonzero((levels <= eps).sum(axis=1) >= min_pts)
    clusters = [list(part) for part in parts(levels, cores, eps + 1)]
    for point in np.setdiff1d(np.arange(len(levels)), cores):
        near = [(levels[point, core], keys[core], core) for core in cores]
        if near and min(near)[0] <= eps:
            next(rows for rows in clusters if min(near)[2] in rows).append(point)
    return number(clusters, keys)
