"""The condensed tree of a cloud: built once, and selected from for any eps."""

from typing import NamedTuple

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.condense import CondensedTree, condense
from hdbgeo.core.forest import Forest
from hdbgeo.core.linkage import row_edges
from hdbgeo.core.numbering import number_clusters
from hdbgeo.core.reachability import build_forest
from hdbgeo.core.select import Selection, score, select, stabilities
from hdbgeo.native.progress import announce
from hdbgeo.parameters import Parameters


class Labels(NamedTuple):
    """The first three have an entry for each point of a cloud, the others for each cluster."""

    cluster: Int32s  # -1 is noise
    probability: Floats
    outlier_score: Floats
    sizes: Int64s  # weights included
    stabilities: Floats  # in 1 / length; NaN for DBSCAN and OPTICS


class ClusterTree(NamedTuple):
    cloud: Cloud
    forest: Forest
    of_row: Int32s  # each row's site
    condensed: CondensedTree

    def choose(self, parameters: Parameters) -> Selection:
        level = self.cloud.scale.level(parameters.eps)
        return select(self.condensed, level, parameters.selection == "leaf")

    def label(self, parameters: Parameters) -> Labels:
        announce("selecting")
        chosen = self.choose(parameters)
        clusters, probability, outlier_score = score(self.condensed, chosen, self.of_row)
        stability = stabilities(self.condensed, chosen, self.forest.weight) / self.cloud.scale.step
        labels, order, sizes = number_clusters(self.cloud, clusters, len(stability))
        return Labels(labels, probability, outlier_score, sizes, stability[order])

    def core_distances(self) -> Floats:
        return self.forest.core_level[self.of_row] * self.cloud.scale.step

    def edges(self) -> tuple[Int64s, Int64s, Floats]:
        """Between rows, by rising mutual reachability."""
        a, b, level = row_edges(self.forest, self.of_row)
        return a, b, level * self.cloud.scale.step


def build_cluster_tree(cloud: Cloud, parameters: Parameters) -> ClusterTree:
    ceiling = cloud.scale.level(parameters.max_eps)
    return tree_of_forest(cloud, *build_forest(cloud, parameters.min_pts, ceiling), parameters)


def tree_of_forest(
    cloud: Cloud, forest: Forest, of_row: Int32s, parameters: Parameters
) -> ClusterTree:
    announce("condensing")
    ceiling = cloud.scale.level(parameters.max_eps)
    return ClusterTree(
        cloud, forest, of_row, condense(forest, parameters.min_cluster_size, ceiling)
    )
