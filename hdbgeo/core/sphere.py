"""Degrees to unit vectors and back.

A chord between unit vectors orders pairs exactly as haversine does, so searches need no
trigonometry. The frame is the same for every run, so a level depends on its two points alone.
"""

import math

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.native.kernel import inline, kernel

# Taylor coefficients, highest first: enough for full precision within 45°.
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1))
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, 0, -1))


def embed(lat: Floats, lon: Floats) -> Floats:
    """An (n, 4) array of records: x, y, z and the row's index."""
    records = np.empty((len(lat), 4))
    _embed.over(len(lat), lat, lon, records.reshape(-1))
    return records


def to_degrees(x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats]:
    """Latitude and longitude of vectors of any length."""
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


@kernel
def _embed(start: int, stop: int, lat: Floats, lon: Floats, records: Floats) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):  # unsigned, so that the loop vectorises
        sin_lat, cos_lat = _sin_cos(lat[row])
        sin_lon, cos_lon = _sin_cos(lon[row])
        at = row * np.uint64(4)
        records[at] = cos_lat * cos_lon + 0.0  # adding zero turns -0 into 0
        records[at + np.uint64(1)] = cos_lat * sin_lon + 0.0
        records[at + np.uint64(2)] = sin_lat + 0.0
        records[at + np.uint64(3)] = row


@inline
def _sin_cos(degrees: float) -> tuple[float, float]:
    """Reducing in degrees is exact: ±180° meet, and a pole is one point at any longitude."""
    quarters = np.rint(degrees / 90)
    angle = (degrees - 90 * quarters) * (math.pi / 180)
    square = angle * angle
    sine = cosine = 0.0
    for term in range(len(_SINE)):
        sine = (sine + _SINE[term]) * square
        cosine = (cosine + _COSINE[term]) * square
    sine, cosine = angle + angle * sine, 1 + cosine
    if abs(quarters) == 1:
        return quarters * cosine, -quarters * sine
    sign = 1 - abs(quarters)
    return sign * sine, sign * cosine
