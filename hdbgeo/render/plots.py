"""For each kind of plot, computes what it shows and has it drawn."""

from typing import TYPE_CHECKING

import numpy as np

from hdbgeo.core.algorithms import label_cloud
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.clustertree import ClusterTree, build_cluster_tree
from hdbgeo.core.linkage import linkage_matrix
from hdbgeo.core.optics import optics_order
from hdbgeo.core.steepness import valleys
from hdbgeo.errors import ParameterError
from hdbgeo.parameters import Parameters
from hdbgeo.render import KINDS, curves, places, trees
from hdbgeo.render.figures import axes_or_new
from hdbgeo.stops.sweep_table import sweep_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def figure_of(
    kind: str, cloud: Cloud, parameters: Parameters, values: list[float] | None
) -> "Figure":
    """A whole figure, made without pyplot. `values` are the sweep's."""
    from matplotlib.figure import Figure

    figure = Figure((12, 10) if kind == "compare" else (9, 6.5), layout="constrained")
    if kind == "compare":
        _compare(figure, cloud, parameters)
    elif kind == "clusters":
        places.draw_clusters(figure.add_subplot(), cloud, label_cloud(cloud, parameters).cluster)
    elif kind == "reachability":
        _reachability(figure.add_subplot(), cloud, parameters)
    else:
        draw(kind, figure.add_subplot(), build_cluster_tree(cloud, parameters), parameters, values)
    return figure


def draw(
    kind: str,
    ax: "Axes | None",
    built: ClusterTree,
    parameters: Parameters,
    values: list[float] | None = None,
) -> "Axes":
    cloud, eps = built.cloud, parameters.eps
    match kind:
        case "clusters":
            return places.draw_clusters(axes_or_new(ax), cloud, built.label(parameters).cluster)
        case "condensed-tree":
            chosen, weight = built.choose(parameters).chosen, built.forest.weight
            return trees.draw_condensed_tree(
                axes_or_new(ax), cloud, built.condensed, weight, chosen, eps
            )
        case "dendrogram":
            edges = built.edges()
            return trees.draw_dendrogram(
                axes_or_new(ax),
                cloud,
                linkage_matrix(edges, cloud.rows, parameters.max_eps),
                eps,
                links=len(edges[0]),
            )
        case "mst":
            return places.draw_spanning_tree(axes_or_new(ax), cloud, built.edges())
        case "reachability":
            return _reachability(axes_or_new(ax), cloud, parameters)
        case "k-distance":
            core = built.core_distances()
            return curves.draw_k_distance(axes_or_new(ax), cloud, core, parameters.min_pts, eps)
        case "sweep":
            table = sweep_table(built, parameters, values)
            return curves.draw_sweep(axes_or_new(ax), cloud, table)
    raise ParameterError(f"kind must be one of {', '.join(KINDS[:-1])}, not {kind!r}")


def _reachability(ax: "Axes", cloud: Cloud, parameters: Parameters) -> "Axes":
    if not cloud.fits_tree:
        raise ParameterError("OPTICS takes haversine, or euclidean with up to three columns")
    reach, labels = np.empty(0), np.empty(0, int)
    if cloud.rows:
        order = optics_order(cloud, parameters.min_pts, cloud.scale.level(parameters.max_eps))
        reach = order.reach * cloud.scale.step
        labels = valleys(order, parameters.xi, parameters.min_pts, parameters.min_cluster_size)[0]
    return curves.draw_reachability(ax, cloud, reach, labels, parameters.eps)


def _compare(figure: "Figure", cloud: Cloud, parameters: Parameters) -> None:
    built, eps = build_cluster_tree(cloud, parameters), f"eps {parameters.eps:g} m"
    results = {
        "HDBSCAN": built.label(parameters._replace(eps=0.0)),
        "OPTICS": label_cloud(cloud, parameters._replace(algorithm="optics")),
        f"DBSCAN*, {eps}": label_cloud(cloud, parameters._replace(algorithm="dbscan-star")),
        f"Hybrid, {eps}": built.label(parameters),
    }
    for index, (title, result) in enumerate(results.items(), 1):
        places.draw_clusters(figure.add_subplot(2, 2, index), cloud, result.cluster, title)
