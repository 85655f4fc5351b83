"""The surroundings of a place, to which a plot can be limited."""

from typing import Any, NamedTuple

from hdbgeo.errors import ParameterError
from hdbgeo.lengths import to_metres

DEFAULT_RADIUS_M = 300.0


class Surroundings(NamedTuple):
    lat: float
    lon: float
    radius_m: float


def check_view(around: Any, radius: float | str | None) -> Surroundings | None:
    """`around` is a latitude and a longitude, or text with a comma between them."""
    if around is None:
        if radius is not None:
            raise ParameterError("--radius needs --around LAT,LON")
        return None
    try:
        lat, lon = map(float, around.split(",") if isinstance(around, str) else around)
    except (TypeError, ValueError):
        lat = lon = float("nan")
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise ParameterError(f"--around takes LAT,LON, such as 47.0,8.0, not {around!r}")
    return Surroundings(lat, lon, DEFAULT_RADIUS_M if radius is None else to_metres(radius))
