"""Brings the usable positions of all parts together, without the rows' other columns."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.cloud import Cloud, on_sphere
from hdbgeo.log.parts import Part, Parts
from hdbgeo.log.spread import Spread, code_rows
from hdbgeo.observations import check_size
from hdbgeo.tables.columns import Column
from hdbgeo.tables.groups import Groups, group_rows


class Points(NamedTuple):
    """A point is a usable end of a row. All starts come first, as in `Observations`."""

    parts: Parts
    counts: Int64s  # by end and part
    cloud: Cloud
    groups: Column | None  # the value of each of the cloud's groups

    def gather(self, read: Callable[..., NDArray[Any]], *arguments: Any) -> NDArray[Any]:
        """An entry for each point. `read(part, end, *arguments)` gives one for each row."""
        return _gather(self.parts, len(self.counts), read, arguments)


def gather_points(log: Spread) -> Points:
    parts = log.parts
    counts = np.array(parts.each(_keep_usable)).T
    check_size(int(counts.sum()), 0)
    lat, lon = (_gather(parts, log.ends, _angle, (axis,)) for axis in (0, 1))
    weights = _gather(parts, log.ends, _weight, ()) if log.has_weights else None
    check_size(0, len(lat) if weights is None else weights.sum())
    groups = code_rows(parts, "point-groups", _group) if log.has_groups else None
    codes = _gather(parts, log.ends, _group_code, ()) if groups else None
    cloud = on_sphere(lat, lon, None if weights is None else weights.astype(np.int64), codes)
    return Points(parts, counts, cloud, groups.values if groups else None)


def _keep_usable(part: Part) -> list[int]:
    part["usable"] = usable = np.array([~np.isnan(end.lat) for end in part["ends"]])
    return [int(np.count_nonzero(mask)) for mask in usable]


def _gather(
    parts: Parts, ends: int, read: Callable[..., NDArray[Any]], arguments: tuple[Any, ...]
) -> NDArray[Any]:
    found = [own for end in range(ends) for own in parts.each(_usable, end, read, arguments)]
    return found[0] if len(found) == 1 else np.concatenate(found)


def _usable(
    part: Part, end: int, read: Callable[..., NDArray[Any]], arguments: tuple[Any, ...]
) -> NDArray[Any]:
    values, is_usable = read(part, end, *arguments), part["usable"][end]
    return values if is_usable.all() else values[is_usable]


def _angle(part: Part, end: int, axis: int) -> Floats:
    return part["ends"][end][axis]


def _weight(part: Part, _: int) -> Floats:
    weight = part["weight"]
    return np.empty(0) if weight is None else weight  # a part without rows has none


def _group(part: Part) -> Groups | None:
    """Of the points, so that no group is empty."""
    column, usable = part["group"], part["usable"]
    if column is None or (len(usable) == 1 and usable.all()):
        return column and group_rows(column)
    return group_rows(column._replace(values=column.values.take(np.nonzero(usable)[1])))


def _group_code(part: Part, end: int) -> Int32s:
    usable = part["usable"]
    codes = np.zeros(usable.shape, np.int32)
    codes[usable] = part["point-groups"]
    return codes[end]
