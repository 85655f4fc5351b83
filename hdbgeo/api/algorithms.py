"""Runs the algorithm that the parameters name."""

import numpy as np

from hdbgeo.api.clustering import Clustering, numbered
from hdbgeo.api.hierarchy import Hierarchy
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.dbscan import dbscan
from hdbgeo.core.optics import optics_order
from hdbgeo.core.steepness import valleys
from hdbgeo.errors import ParameterError
from hdbgeo.native.threads import running
from hdbgeo.parameters import Parameters


def run(cloud: Cloud, parameters: Parameters, threads: int | None = None) -> Clustering:
    with running(threads):
        if parameters.algorithm in ("hdbscan", "dbscan-star") or not cloud.rows:
            return Hierarchy(cloud, as_hybrid(parameters), threads).clustering(parameters)
        if not cloud.fits_tree:
            raise ParameterError(
                f"{parameters.algorithm} takes haversine, or euclidean with up to three columns"
            )
        if parameters.algorithm == "dbscan":
            clusters, count = dbscan(cloud, parameters.min_pts, cloud.scale.level(parameters.eps))
        else:
            order = optics_order(cloud, parameters.min_pts, cloud.scale.level(parameters.max_eps))
            by_place, count = valleys(
                order, parameters.xi, parameters.min_pts, parameters.min_cluster_size
            )
            clusters = by_place[order.of_row]
        return numbered(cloud, parameters, clusters, np.full(count, np.nan), None, threads)


def run_keeping_tree(
    cloud: Cloud, parameters: Parameters, threads: int | None = None
) -> tuple[Clustering, Hierarchy | None]:
    """Only the hybrid has a tree that answers for other values of eps."""
    if parameters.algorithm != "hdbscan":
        return run(cloud, parameters, threads), None
    tree = Hierarchy(cloud, parameters, threads)
    return tree.clustering(parameters), tree


def as_hybrid(parameters: Parameters) -> Parameters:
    """DBSCAN* is the hybrid with its ceiling at eps."""
    if parameters.algorithm != "dbscan-star":
        return parameters
    return parameters._replace(algorithm="hdbscan", max_eps=parameters.eps)
