"""The positions that a table's rows give to be clustered, and the way back to the rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdbgeo.arrays import Bools, Floats, Int64s
from hdbgeo.core.cloud import Cloud, on_sphere
from hdbgeo.errors import InputError
from hdbgeo.parameters import MOST_POINTS

if TYPE_CHECKING:  # arrays alone are clustered without importing Arrow
    from hdbgeo.tables.columns import Column

MOST_OBSERVATIONS = 2**29  # indices of sites, and of up to four times as many drafts, are int32


class Observations(NamedTuple):
    """A row gives none if it is unusable, and two if it is a trip. All starts come first."""

    cloud: Cloud
    usable: Bools | None = None  # (end, row); None if each row gives exactly one
    groups: "Column | None" = None  # the value of each of the cloud's groups

    def rows(self) -> Int64s:
        """The row of each observation."""
        return np.arange(self.cloud.rows) if self.usable is None else np.nonzero(self.usable)[1]

    def per_row(self, values: NDArray[Any], fill: float, end: int = 0) -> NDArray[Any]:
        """From an entry for each observation to one for each row."""
        if self.usable is None:
            return values
        usable, first = self.usable[end], np.count_nonzero(self.usable[:end])
        spread = np.full(len(usable), fill, values.dtype)
        spread[usable] = values[first : first + np.count_nonzero(usable)]
        return spread


def observe(
    ends: Sequence[tuple[Floats, Floats, Any]], weight: Floats | None, group: "Column | None"
) -> Observations:
    """Each end starts with checked latitudes and longitudes, which are NaN in unusable rows."""
    usable = np.array([~np.isnan(end[0]) for end in ends])
    mask = None if len(ends) == 1 and usable.all() else usable
    lat, lon = (_observed([end[axis] for end in ends], mask) for axis in (0, 1))
    weights = None if weight is None else _observed([weight] * len(ends), mask)
    check_size(len(lat), len(lat) if weights is None else weights.sum())
    codes = None
    if group is not None:
        from hdbgeo.tables.groups import group_rows

        rows = group.values if mask is None else group.values.take(np.nonzero(usable)[1])
        codes, group = group_rows(group._replace(values=rows))
    cloud = on_sphere(lat, lon, None if weights is None else weights.astype(np.int64), codes)
    return Observations(cloud, mask, group)


def _observed(by_end: Sequence[NDArray[Any]], usable: Bools | None) -> NDArray[Any]:
    if usable is None:
        return by_end[0]
    return np.concatenate([values[mask] for values, mask in zip(by_end, usable, strict=True)])


def is_weight(values: Floats) -> Bools:
    return (values >= 1) & (values < MOST_POINTS) & (values == np.floor(values))


def check_size(observations: int, points: float) -> None:
    if observations > MOST_OBSERVATIONS:
        raise InputError(f"one machine takes up to {MOST_OBSERVATIONS:,} positions")
    if points >= MOST_POINTS:
        raise InputError(f"the weights must add up to less than {MOST_POINTS:,}")
