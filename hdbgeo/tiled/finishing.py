"""Condenses, selects and measures whole components, with the code of a one-machine run."""

from typing import NamedTuple

import numpy as np

from hdbgeo.api.clustering import Centroids
from hdbgeo.api.hierarchy import Hierarchy
from hdbgeo.core.forest import Forest
from hdbgeo.native.kernel import Array
from hdbgeo.tiled.context import Context
from hdbgeo.tiled.scratch import ANSWER, cloud_of

UNIT_SHIFT = 32


class Finished(NamedTuple):
    """The clusters of one unit of work: a tile's inner components, or some merged ones."""

    centroids: Centroids
    lowest: Array  # each cluster's lowest site, which decides its number among equals
    footprints: Array | None


def finish(context: Context, unit: int, sites: Array, forest: Forest) -> tuple[Array, Finished]:
    """An answer for each site. Its cluster is still the unit and the cluster's number within it."""
    known = forest, np.arange(len(sites), dtype=np.int32)
    result = Hierarchy(cloud_of(sites), context.parameters, forest=known).clustering(
        context.parameters
    )
    answers = np.empty(len(sites), ANSWER)
    for name, values in result.columns().items():
        answers[name] = values
    answers["cluster"] |= unit << UNIT_SHIFT  # which leaves -1 as it is
    footprints = result.footprints() if context.footprints else None
    return answers, Finished(result.centroids, sites[result.example_rows()], footprints)
