"""From stays to stops."""

import numpy as np

from hdbgeo.core.cloud import on_sphere
from hdbgeo.core.levels import STEP_M
from hdbgeo.core.pairs import pairs_within
from hdbgeo.core.thinning import thin
from hdbgeo.errors import ignore
from hdbgeo.observations import Observations
from hdbgeo.parameters import check_parameters
from hdbgeo.pipeline import find_clusters
from hdbgeo.stops.confidence import grade
from hdbgeo.stops.placement import Placement
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tracks.records import Fixes, Stays

DEFAULT_SPACING_M = 50.0
DEFAULT_MIN_CONFIDENCE = 0.5


def place_stops(fixes: Fixes, stays: Stays, settings: StopSettings) -> Placement:
    groups = None if fixes.group is None else fixes.group[stays.first_row]
    codes, dense = np.unique(
        np.zeros(len(stays.lat), np.int32) if groups is None else groups, return_inverse=True
    )
    cloud = on_sphere(stays.lat, stays.lon, groups=dense.astype(np.int32))
    nowhere = np.full(cloud.rows, -1, np.int32), np.full(cloud.rows, np.nan)
    none = np.empty(0)
    if cloud.rows < settings.min_pts:
        return Placement(none, none, codes[:0], none, none, *nowhere)
    eps = settings.eps or 5.0
    parameters = check_parameters(min_pts=settings.min_pts, eps=eps, max_eps=max(eps, 25))
    result = find_clusters(Observations(cloud), parameters, ignore)
    found = result.centroids
    places = on_sphere(
        found.lat.round(7), found.lon.round(7), groups=dense[result.lowest_members].astype(np.int32)
    )
    stop, _, metres = pairs_within(places, cloud, 100.0)
    focus = np.bincount(stop, metres <= 10, places.rows) / np.maximum(
        np.bincount(stop, None, places.rows), 1
    )
    confidence = grade(focus, 0.1).round(3)
    spacing = DEFAULT_SPACING_M if settings.spacing is None else settings.spacing
    least = DEFAULT_MIN_CONFIDENCE if settings.min_confidence is None else settings.min_confidence
    kept = thin(places, found.count.astype(float), np.full(places.rows, spacing))
    placed = Placement(
        *places.keys, places.groups, confidence, np.full(places.rows, np.nan), *nowhere
    )
    placed = placed.only(np.flatnonzero(kept & (confidence >= least))).with_strays(
        cloud, settings.max_walk - STEP_M
    )
    return placed._replace(group=codes[placed.group]).by_size(None)
