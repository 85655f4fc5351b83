"""Footprints as flat lists of small numbers, which a browser reads far quicker than GeoJSON."""

import numpy as np
import shapely

from hdbgeo.arrays import Floats, Shapes
from hdbgeo.render.map.records import Footprints


def pack_footprints(shapes: Shapes, lat: Floats, lon: Floats) -> Footprints:
    """There may be more stops than shapes, and a shape may be missing or in several parts."""
    parts, stop_of_ring = shapely.get_parts(shapes, return_index=True)
    is_drawn = ~shapely.is_empty(parts)
    rings, stop_of_ring = shapely.get_exterior_ring(parts[is_drawn]), stop_of_ring[is_drawn]
    corners, ring_of_corner = shapely.get_coordinates(rings, return_index=True)
    stop = stop_of_ring[ring_of_corner]
    east, north = (corners[:, 0] - lon[stop] + 180) % 360 - 180, corners[:, 1] - lat[stop]
    return Footprints(
        stop_starts=np.searchsorted(stop_of_ring, np.arange(len(lat) + 1)),
        ring_starts=np.searchsorted(ring_of_corner, np.arange(len(rings) + 1)),
        east=np.rint(east * 1e6).astype(np.int64),
        north=np.rint(north * 1e6).astype(np.int64),
    )
