"""The result of a run."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hdbgeo.core.cloud import Cloud
from hdbgeo.core.numbering import number_clusters, tally
from hdbgeo.errors import ParameterError
from hdbgeo.native.kernel import Array
from hdbgeo.native.progress import announce
from hdbgeo.native.threads import running
from hdbgeo.parameters import Parameters
from hdbgeo.stops.centres import find_centres

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS = ("cluster", "probability", "outlier_score")
STRAGGLER_PROBABILITY = 0.2


class Centroids(NamedTuple):
    """Columns with a row for each cluster."""

    cluster: Array
    count: Array  # type: ignore[assignment]
    lat: Array
    lon: Array
    radius_m: Array
    max_radius_m: Array
    stability: Array


@dataclass(frozen=True, eq=False)
class Clustering:
    """`labels`, `probabilities` and `outlier_scores` have an entry for each row; noise is -1."""

    labels: Array
    probabilities: Array
    outlier_scores: Array
    sizes: Array  # of each cluster, weights included
    stabilities: Array  # of each cluster, in 1 / metre; NaN for DBSCAN and OPTICS
    parameters: Parameters
    cloud: Cloud = field(repr=False)
    _threads: int | None = field(repr=False)
    # What is computed later goes by this copy, whatever the caller has done to `labels`.
    _labels: Array = field(repr=False)

    @property
    def n_clusters(self) -> int:
        return len(self.sizes)

    def columns(self) -> dict[str, Array]:
        """The results for each row, by the names that they have in files."""
        return dict(
            zip(COLUMNS, (self.labels, self.probabilities, self.outlier_scores), strict=True)
        )

    def example_rows(self) -> Array:
        """The row of each cluster's lowest member."""
        return tally(self.cloud, self._labels, self.n_clusters)[1]

    @cached_property
    def centroids(self) -> Centroids:
        self._require_degrees("centroids")
        with running(self._threads):
            announce("centres")
            centres = find_centres(self.cloud, self._labels, self.parameters.center)
        return Centroids(np.arange(self.n_clusters), self.sizes, *centres, self.stabilities)

    def footprints(self) -> Array:
        """A shapely polygon for each cluster, around its members but for the stragglers."""
        from hdbgeo.stops.footprints import outline

        centres = self.centroids
        shaping = np.where(self.probabilities >= STRAGGLER_PROBABILITY, self._labels, np.int64(-1))
        with running(self._threads):
            announce("footprints")
            return outline(self.cloud, shaping, centres.lat, centres.lon)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the points, coloured by cluster."""
        from hdbgeo.render.figures import axes_or_new
        from hdbgeo.render.places import draw_clusters

        return draw_clusters(axes_or_new(ax), self.cloud, self.labels)

    def _require_degrees(self, what: str) -> None:
        if not self.cloud.scale.spherical:
            raise ParameterError(f"{what} need latitude and longitude")


def numbered(
    cloud: Cloud,
    parameters: Parameters,
    clusters: Array,
    stabilities: Array,
    scores: tuple[Array, Array] | None,
    threads: int | None,
) -> Clustering:
    """Put clusters in their order. Without `scores`, a row is wholly a member or wholly noise."""
    labels, order, sizes = number_clusters(cloud, clusters, len(stabilities))
    scores = scores or ((labels >= 0).astype(float), (labels < 0).astype(float))
    return Clustering(
        labels.astype(np.int64),
        *scores,
        sizes,
        stabilities[order],
        parameters,
        cloud,
        threads,
        labels,
    )
