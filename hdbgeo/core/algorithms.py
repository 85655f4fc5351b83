"""DBSCAN and OPTICS, which label a cloud without a cluster tree."""

import numpy as np

from hdbgeo.core.cloud import Cloud
from hdbgeo.core.clustertree import Labels
from hdbgeo.core.dbscan import dbscan
from hdbgeo.core.numbering import number_clusters
from hdbgeo.core.optics import optics_order
from hdbgeo.core.steepness import valleys
from hdbgeo.errors import ParameterError
from hdbgeo.parameters import Parameters


def label_without_tree(cloud: Cloud, parameters: Parameters) -> Labels:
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
    # These two have no scores: a row is wholly a member, or wholly noise.
    labels, _, sizes = number_clusters(cloud, clusters, count)
    is_member = (labels >= 0).astype(float)
    return Labels(labels, is_member, 1 - is_member, sizes, np.full(len(sizes), np.nan))
