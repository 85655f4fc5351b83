"""The stop registry, from Python."""

import os

from numpy.typing import ArrayLike

from hdbgeo.api.calling import calling
from hdbgeo.formats.staging import Staging
from hdbgeo.registry import naming
from hdbgeo.stops.table import Centroids, Clusters
from hdbgeo.tables.native import column_from


def register(
    centroids: Centroids, path: str | os.PathLike[str], *, by: ArrayLike | None = None
) -> Centroids:
    """Enter a run's clusters into the registry at `path`, and return them with a `stop_id`.

    If rows were clustered in groups, `by` has each cluster's group.
    """
    path = os.fspath(path)
    found = Clusters(centroids, None if by is None else column_from("by", by))
    with calling(None) as warn, Staging() as staging:
        staging.check((), [path], registry=path)
        naming.check_registry(path, warn)
        registered = naming.register(path, found, staging, warn)
        staging.commit()
    return registered.centroids
