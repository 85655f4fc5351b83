"""Coordinate systems. pyproj is imported only for those that are not WGS 84."""

import functools
import json
import re
from typing import Any

from hdbgeo.errors import InputError
from hdbgeo.native.kernel import Array

_WGS84 = re.compile(r"(urn:ogc:def:crs:|.*/def/crs/)?(EPSG[:/0]*4326|OGC[:/1.3]*CRS84)|4326", re.I)


def is_wgs84(crs: Any) -> bool:
    if isinstance(crs, dict) and isinstance(crs.get("id"), dict):
        crs = f"{crs['id'].get('authority')}:{crs['id'].get('code')}"
    return bool(_WGS84.fullmatch(str(crs)))


def is_projected(crs: str) -> bool:
    return not is_wgs84(crs) and parse_system(crs).is_projected


@functools.cache
def parse_system(crs: str) -> Any:
    import pyproj

    try:
        system = pyproj.CRS.from_user_input(crs)
    except (pyproj.exceptions.CRSError, ValueError, TypeError):
        raise InputError(
            f"{crs[:80]!r} is not a known coordinate system. Write --crs like EPSG:27700"
        ) from None
    if not (system.is_projected or system.is_geographic):
        raise InputError(f"{system.name!r} is no map of the Earth. Name the right one with --crs")
    return system


def to_wgs84(x: Array, y: Array, crs: Any) -> tuple[Array, Array]:
    """Longitude and latitude; infinite where the system has none. `x` always points east."""
    if is_wgs84(crs):
        return x, y
    import pyproj

    system = parse_system(json.dumps(crs) if isinstance(crs, dict) else str(crs))
    try:
        return pyproj.Transformer.from_crs(system, "OGC:CRS84", always_xy=True).transform(x, y)
    except pyproj.exceptions.ProjError as error:
        raise InputError(f"{system.name!r} cannot be converted to WGS 84: {error}") from None


def is_position(lat: Array, lon: Array, x: Array, y: Array) -> Array:
    """On the globe, and not the 0,0 that a device without a fix reports in its own system."""
    return (lat >= -90) & (lat <= 90) & (lon >= -180) & (lon <= 180) & ((x != 0) | (y != 0))
