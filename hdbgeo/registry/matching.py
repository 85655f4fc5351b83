"""The registry's stops, in the form in which a run is matched to them."""

from typing import Any

import numpy as np

from hdbgeo.arrays import Floats
from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.sphere import embed
from hdbgeo.known.anchors import ANY_GROUP, Anchors
from hdbgeo.known.matching import MOST_MOVE_M
from hdbgeo.known.records import Listed
from hdbgeo.registry.records import Stop

# What GDAL adds to text that it has taken for a time or a date.
_GDAL_ENDINGS = ("", ":00", "T00:00:00")


def stop_groups(stops: list[Stop], groups: list[str] | None) -> list[int]:
    codes = {
        name + ending: code
        for ending in reversed(_GDAL_ENDINGS)
        for code, name in enumerate(groups or [])
    }
    return [
        ANY_GROUP
        if groups is None or stop.history.group is None
        else codes.get(stop.history.group, len(groups))
        for stop in stops
    ]


def anchors_of(stops: list[Stop], groups: list[str] | None) -> Anchors:
    def column(values: list[Any], kind: type = float) -> Any:
        return np.array(values, kind)

    counts, days = (column([s.figures[key] for s in stops]) for key in ("total_count", "days_seen"))
    is_active = column([stop.state == "active" for stop in stops], bool)
    # A stop whose days were all replaced has no size, but still comes before no stop at all.
    size = np.where(days > 0, counts / np.maximum(days, 1), np.where(is_active, np.inf, 0.01))
    return Anchors(
        column([stop.lat for stop in stops]),
        column([stop.lon for stop in stops]),
        column(stop_groups(stops, groups), np.int32),
        column([None if stop.pinned else stop.history.heading for stop in stops]),
        column([stop.history.radius_m for stop in stops]),
        size,
        column([stop.pinned for stop in stops], bool),
        column([stop.history.is_listed for stop in stops], bool),
        is_active,
    )


def may_be_one(stop: Stop, row: Listed) -> bool:
    ours, theirs = vectors_m(np.array([stop.lat, row.lat]), np.array([stop.lon, row.lon]))
    return bool(np.linalg.norm(ours - theirs) <= MOST_MOVE_M)


def vectors_m(lat: Floats, lon: Floats) -> Floats:
    return embed(np.array(lat, float), np.array(lon, float))[:, :3] * EARTH_RADIUS_M
