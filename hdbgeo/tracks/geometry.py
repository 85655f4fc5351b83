"""Distances and headings between unit vectors, which know no antimeridian and no pole."""

import math

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.sphere import embed
from hdbgeo.native.kernel import inline

Vector = tuple[float, float, float]


def vectors(lat: Floats, lon: Floats) -> Floats:
    return np.ascontiguousarray(embed(lat, lon)[:, :3])


def lengths_m(chords: Floats) -> Floats:
    return np.linalg.norm(chords, axis=1) * EARTH_RADIUS_M


def _north_and_east(lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
    lat, lon = np.radians(lat), np.radians(lon)
    sin_lat, sin_lon, cos_lon = np.sin(lat), np.sin(lon), np.cos(lon)
    north = np.column_stack([-sin_lat * cos_lon, -sin_lat * sin_lon, np.cos(lat)])
    return north, np.column_stack([-sin_lon, cos_lon, np.zeros(len(lon))])


def degrees_of(north: Floats, east: Floats) -> Floats:
    """From north, and NaN where both are 0."""
    angle = np.degrees(np.arctan2(east, north)).round(1) + 0.0
    return np.where(
        (north == 0) & (east == 0), np.nan, np.where(angle < 0, (angle + 360).round(1), angle)
    )


def headings_of(ways: Floats, lat: Floats, lon: Floats) -> Floats:
    """The reverse of `ways_of`."""
    return degrees_of(*((ways * axis).sum(axis=1) for axis in _north_and_east(lat, lon)))


def ways_of(heading: Floats, lat: Floats, lon: Floats) -> Floats:
    """The unit vectors of headings at these places; zeros for NaN."""
    north, east = _north_and_east(lat, lon)
    angle = np.radians(heading)[:, None]
    return np.nan_to_num(np.cos(angle) * north + np.sin(angle) * east)


@inline
def point_at(points: Floats, fix: int) -> Vector:
    return points[fix, 0], points[fix, 1], points[fix, 2]


@inline
def metres2(one: Vector, other: Vector) -> float:
    """The square of the straight distance."""
    chord = chord_m(one, other)
    return dot(chord, chord)


@inline
def dot(one: Vector, other: Vector) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@inline
def chord_m(start: Vector, end: Vector) -> Vector:
    return (
        (end[0] - start[0]) * EARTH_RADIUS_M,
        (end[1] - start[1]) * EARTH_RADIUS_M,
        (end[2] - start[2]) * EARTH_RADIUS_M,
    )


@inline
def on_ground(start: Vector, end: Vector) -> tuple[float, float]:
    """The metres north and east."""
    (x, y, z), (dx, dy, dz) = start, chord_m(start, end)
    from_axis = math.sqrt(x * x + y * y)
    cos_lon, sin_lon = (x / from_axis, y / from_axis) if from_axis else (1.0, 0.0)
    return dz * from_axis - z * (dx * cos_lon + dy * sin_lon), dy * cos_lon - dx * sin_lon


@inline
def apart2(points: Floats, fix: int, other: int) -> float:
    return metres2(point_at(points, fix), point_at(points, other))
