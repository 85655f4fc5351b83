"""The entry point that takes a data frame."""

from typing import Any, TypeVar

from hdbgeo.api.calling import calling
from hdbgeo.api.tabular import frame_like, table_from, with_results
from hdbgeo.log.assembly import assemble
from hdbgeo.log.rows import row_columns
from hdbgeo.log.unusable import review
from hdbgeo.observations import observe
from hdbgeo.parameters import check_parameters
from hdbgeo.pipeline import find_clusters
from hdbgeo.reading import FRAME_OPTIONS, ReadOptions
from hdbgeo.stops.table import Clusters

Frame = TypeVar("Frame")


def cluster_frame(
    frame: Frame, *, threads: int | None = None, **options: Any
) -> tuple[Frame, Frame]:
    """The labeled points and the centroids, as frames of the same kind.

    It takes pandas, GeoPandas, Polars and Arrow tables. Positions are found as the command finds
    them, and a row without a usable one keeps its place, with a null `cluster`. The keywords
    follow the command's options, such as `eps`, `lat`, `lon`, `crs`, `weight` and `by`.
    """
    reading = ReadOptions.from_keywords(options, FRAME_OPTIONS)
    parameters = check_parameters(**{k: v for k, v in options.items() if k not in FRAME_OPTIONS})
    with calling(threads) as warn:
        log = assemble([table_from(frame, reading.crs, warn)], reading, warn)
        review(log.provenance.tallies, reading.strict, warn)
        observations = observe(log.ends, log.weight, log.group)
        result = find_clusters(observations, parameters, warn)
        stops = Clusters(result.centroids, result.groups()).table()
    labeled = with_results(frame, row_columns(observations, result.columns()))
    return labeled, frame_like(frame, stops)
