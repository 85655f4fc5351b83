"""Where tables meet arrays: the rows that can be clustered, and their results put back."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hdbgeo.api.arrays import geographic_cloud
from hdbgeo.api.clustering import Centroids
from hdbgeo.core.cloud import Cloud
from hdbgeo.formats.columns import with_columns
from hdbgeo.formats.read.points import Points
from hdbgeo.formats.read.skipped import Tally
from hdbgeo.formats.tables import group_rows
from hdbgeo.formats.write.records import Layer, Positions
from hdbgeo.native.kernel import Array
from hdbgeo.parameters import Parameters


class Rows(NamedTuple):
    points: Points
    cloud: Cloud  # the usable rows
    groups: pa.Table | None  # the --by column's value for each of the cloud's groups


class Found(NamedTuple):
    """What a run found, on one machine or on many."""

    parameters: Parameters
    centroids: Centroids
    groups: pa.Table | None  # each cluster's value in the --by column
    footprints: Array | None
    tallies: list[Tally]
    noise: int  # rows
    remarks: tuple[str, ...]


def usable_rows(points: Points) -> Rows:
    usable = points.usable
    lat, lon, weight = (
        values if values is None or isinstance(usable, slice) else values[usable]
        for values in (points.lat, points.lon, points.weight)
    )
    assert lat is not None and lon is not None
    codes, groups = None, None
    if (column := points.group) is not None:
        codes, groups = group_rows(column if isinstance(usable, slice) else column.filter(usable))
    return Rows(points, geographic_cloud(lat, lon, weight, codes), groups)


def points_layer(name: str, points: Points, results: Mapping[str, Array | pa.Array]) -> Layer:
    """Every input row. `results` has an entry for each usable row; the others get nulls."""
    columns = {key: pa.array(v) if isinstance(v, np.ndarray) else v for key, v in results.items()}
    if not isinstance(usable := points.usable, slice):
        source = pa.array(np.cumsum(usable, dtype=np.int32) - 1, mask=~usable)
        columns = {key: values.take(source) for key, values in columns.items()}
    positions = Positions(points.lat, points.lon, points.height)
    return Layer(name, with_columns(points.table, columns), positions)


def take_or_null(values: pa.Array | pa.ChunkedArray, indices: Array) -> pa.Array:
    """Null where the index is -1."""
    return values.take(pa.array(indices, mask=indices < 0))
