"""Distances and headings between unit vectors, which know no antimeridian and no pole."""

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.sphere import embed
from hdbgeo.native.kernel import inline

Vector = tuple[float, float, float]


def vectors(lat: Floats, lon: Floats) -> Floats:
    return embed(lat, lon)[:, :3]


def lengths_m(chords: Floats) -> Floats:
    return np.linalg.norm(chords, axis=1) * EARTH_RADIUS_M


def _north_and_east(lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
    lat, lon = np.radians(lat), np.radians(lon)
    sin_lat, sin_lon, cos_lon = np.sin(lat), np.sin(lon), np.cos(lon)
    north = np.column_stack([-sin_lat * cos_lon, -sin_lat * sin_lon, np.cos(lat)])
    return north, np.column_stack([-sin_lon, cos_lon, np.zeros(len(lon))])


def headings_of(ways: Floats, lat: Floats, lon: Floats) -> Floats:
    """The degrees from north in which these vectors point, at these places."""
    north, east = (np.einsum("ij,ij->i", ways, axis) for axis in _north_and_east(lat, lon))
    return np.degrees(np.arctan2(east, north)).round(1) % 360


def ways_of(heading: Floats, lat: Floats, lon: Floats) -> Floats:
    """The reverse of `headings_of`: unit vectors, and zeros for NaN."""
    north, east = _north_and_east(lat, lon)
    angle = np.radians(heading)[:, None]
    return np.nan_to_num(np.cos(angle) * north + np.sin(angle) * east)


@inline
def point_at(points: Floats, fix: int) -> Vector:
    return points[fix, 0], points[fix, 1], points[fix, 2]


@inline
def metres2(one: Vector, other: Vector) -> float:
    """The square of the straight distance."""
    dx, dy, dz = one[0] - other[0], one[1] - other[1], one[2] - other[2]
    return (dx * dx + dy * dy + dz * dz) * (EARTH_RADIUS_M * EARTH_RADIUS_M)


@inline
def apart2(points: Floats, fix: int, other: int) -> float:
    return metres2(point_at(points, fix), point_at(points, other))
