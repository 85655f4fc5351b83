"""Puts results back beside the rows that they came from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hdbgeo.formats.write.records import Layer
from hdbgeo.log.assembly import Log
from hdbgeo.observations import Observations
from hdbgeo.positions.problems import Problem
from hdbgeo.tables.columns import take_or_null
from hdbgeo.tables.stacking import with_columns


def row_columns(
    observations: Observations, results: Mapping[str, NDArray[Any] | pa.Array], end: int = 0
) -> dict[str, pa.Array]:
    """`results` have an entry for each observation. Rows without one at this end get nulls."""
    columns = {
        name: pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values
        for name, values in results.items()
    }
    if observations.usable is None:
        return columns
    index = observations.per_row(np.arange(observations.cloud.rows, dtype=np.int32), -1, end)
    return {name: take_or_null(values, index) for name, values in columns.items()}


def rows_layer(name: str, log: Log, columns: Mapping[str, pa.Array]) -> Layer:
    """Every input row with these further columns, at its position or its start."""
    has_shifted = any(tally.counts[Problem.SHIFTED] for tally in log.provenance.tallies)
    return Layer(name, with_columns(log.table, columns), log.ends[0], has_shifted)
