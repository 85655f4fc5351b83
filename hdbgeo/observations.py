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

    def missing(self, end: int = 0) -> Bools | None:
        """Which rows lack this end, unless none does."""
        return None if self.usable is None else ~self.usable[end]


def observe(
    ends: Sequence[tuple[Floats, Floats, Any]], weight: Floats | None, group: "Column | None"
) -> Observations:
    """Each end starts with checked latitudes and longitudes, which are NaN in unusable rows."""
    usable = np.array([~np.isnan(end[0]) for end in ends])
    is_whole = len(ends) == 1 and usable.all()

    def observed(by_end: list[Floats]) -> Floats:
        if is_whole:
            return by_end[0]
        return np.concatenate([values[mask] for values, mask in zip(by_end, usable, strict=True)])

    lat, lon = observed([end[0] for end in ends]), observed([end[1] for end in ends])
    weights = None if weight is None else observed([weight] * len(ends))
    check_size(len(lat), len(lat) if weights is None else weights.sum())
    codes = None
    if group is not None:
        from hdbgeo.tables.groups import group_rows

        rows = group.values if is_whole else group.values.take(np.nonzero(usable)[1])
        codes, group = group_rows(group._replace(values=rows))
    cloud = on_sphere(lat, lon, None if weights is None else weights.astype(np.int64), codes)
    return Observations(cloud, None if is_whole else usable, group)


def check_size(observations: int, points: float) -> None:
    if observations > MOST_OBSERVATIONS:
        raise InputError(f"one machine takes up to {MOST_OBSERVATIONS:,} positions")
    if points >= MOST_POINTS:
        raise InputError(f"the weights must add up to less than {MOST_POINTS:,}")
