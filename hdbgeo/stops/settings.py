"""The parameters of `hdbgeo stops`, checked once."""

import numbers
from typing import Any, NamedTuple

from hdbgeo.errors import ParameterError
from hdbgeo.lengths import to_seconds
from hdbgeo.parameters import DEFAULT_MIN_PTS, check_length, check_parameters

DEFAULT_MAX_WALK_M = 100.0
MOST_LENGTH_M = 100_000.0


class StopSettings(NamedTuple):
    """Lengths are in metres. None is a default that depends on the data."""

    min_pts: int = DEFAULT_MIN_PTS
    eps: float | None = None
    spacing: float | None = None
    max_walk: float = DEFAULT_MAX_WALK_M
    min_confidence: float | None = None
    min_stay: float | None = None  # seconds
    stay_radius: float | None = None

    def kind_of_log(self, stated: str | None) -> str:
        """Whoever says what a stay is has tracks."""
        if self.min_stay is None and self.stay_radius is None:
            return stated or "any"
        if stated not in (None, "any", "tracks"):
            raise ParameterError(f"min_stay and stay_radius are for tracks, not for {stated}")
        return "tracks"


def check_settings(**given: Any) -> StopSettings:
    """A keyword that is None was not given."""
    values = {name: value for name, value in given.items() if value is not None}
    settings = StopSettings(**values)
    lengths = {
        name: check_length(name, values[name], "haversine")
        for name in ("eps", "spacing", "max_walk", "stay_radius")
        if name in values
    }
    for name, metres in lengths.items():
        if metres > MOST_LENGTH_M:
            raise ParameterError(f"{name} must be at most {MOST_LENGTH_M / 1000:g} km")
        if metres == 0 and name in ("max_walk", "stay_radius"):
            raise ParameterError(f"{name} must be above 0")
    if "min_stay" in values:
        settings = settings._replace(min_stay=to_seconds(values["min_stay"]))
    least = settings.min_confidence
    if least is not None and not (isinstance(least, numbers.Real) and 0 <= least <= 1):
        raise ParameterError(f"min_confidence must be from 0 to 1, not {least!r}")
    return settings._replace(min_pts=check_parameters(min_pts=settings.min_pts).min_pts, **lengths)
