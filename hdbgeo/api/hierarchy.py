"""The cluster tree: built once, selected from many times."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from hdbgeo.api.clustering import Clustering, numbered
from hdbgeo.core import linkage, sphere
from hdbgeo.core.cloud import Cloud, rows_of
from hdbgeo.core.condense import condense
from hdbgeo.core.forest import Forest
from hdbgeo.core.reachability import build_forest
from hdbgeo.core.select import Selection, score, select, stabilities
from hdbgeo.errors import ParameterError
from hdbgeo.native.kernel import Array
from hdbgeo.native.progress import announce
from hdbgeo.native.threads import running
from hdbgeo.parameters import Parameters, check_parameters
from hdbgeo.stops.sweep import Step, is_steady, sweep_steps

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Table = dict[str, Array]
SWEEP_M = (0, 1, 2, 3, 4, 5, 7.5, 10, 15, 20, 25, 35, 50, 75, 100)


class Hierarchy:
    """Made by `hdbgeo.hierarchy`. It can be pickled. Tables are dicts of NumPy columns."""

    def __init__(
        self,
        cloud: Cloud,
        parameters: Parameters,
        threads: int | None = None,
        forest: tuple[Forest, Array] | None = None,
    ) -> None:
        """`forest` is the spanning forest and each row's site, if those are already known."""
        self.cloud, self.parameters, self._threads = cloud, parameters, threads
        ceiling = cloud.scale.level(parameters.max_eps)
        with running(threads):
            self.forest, self.of_row = forest or build_forest(cloud, parameters.min_pts, ceiling)
            announce("condensing")
            self.tree = condense(self.forest, parameters.min_cluster_size, ceiling)

    def select(
        self, eps: float | str | None = None, *, selection: str = "eom", center: str = "median"
    ) -> Clustering:
        """The clusters that `hdbgeo.cluster` would give for this `eps`."""
        return self.clustering(self._with(eps, selection, center))

    def clustering(self, parameters: Parameters) -> Clustering:
        """Like `select`, for parameters that are already checked."""
        with running(self._threads):
            announce("selecting")
            chosen = self.choose(parameters)
            clusters, *scores = score(self.tree, chosen, self.of_row)
            stability = stabilities(self.tree, chosen, self.forest.weight)
            stability /= self.cloud.scale.step
            return numbered(
                self.cloud, parameters, clusters, stability, (scores[0], scores[1]), self._threads
            )

    def sweep(
        self,
        eps: Iterable[float | str] | None = None,
        *,
        selection: str = "eom",
        center: str = "median",
    ) -> Table:
        """A row for each `eps`, with the columns of `hdbgeo sweep`."""
        values = self.sweep_values(eps)
        steps = self.steps(values, selection, center)
        radii = [step.centres.radius_m if step.centres else np.empty(0) for step in steps]
        clusters = np.array([len(step.size) for step in steps])
        agreement = np.array([step.agreement for step in steps])
        return {
            "eps_m": np.array(values),
            "clusters": clusters,
            "noise": np.array([step.noise for step in steps]),
            "largest": np.array([step.size.max(initial=0) for step in steps]),
            "median_radius_m": np.array([np.median(r) if len(r) else np.nan for r in radii]),
            "agreement": agreement,
            "steady": is_steady(clusters, agreement),
        }

    def sweep_values(self, eps: Iterable[float | str] | None) -> list[float]:
        """The checked values; by default, a range up to the ceiling."""
        if eps is None:
            ceiling = self.parameters.max_eps
            return [float(value) for value in SWEEP_M if ceiling is None or value <= ceiling]
        values = [self._with(value).eps for value in eps]
        if not values:
            raise ParameterError("a sweep needs at least one eps")
        return values

    def steps(self, values: list[float], selection: str, center: str) -> list[Step]:
        """The clusters' sizes and centres for each of `sweep_values`."""
        leaf = self._with(0, selection, center).selection == "leaf"
        with running(self._threads):
            announce("sweeping")
            geometry = None
            if self.cloud.scale.spherical:
                rows = rows_of(self.of_row, len(self.forest.weight))
                x, y, z, _ = sphere.embed(*(key[rows] for key in self.cloud.keys)).T
                geometry = (x, y, z), center
            levels = [self.cloud.scale.level(value) for value in values]
            return sweep_steps(self.tree, self.forest.weight, levels, leaf, geometry)

    def core_distances(self) -> Array:
        """Of each row; infinite if it is above the ceiling."""
        return self.forest.core_level[self.of_row] * self.cloud.scale.step

    def spanning_tree(self) -> Table:
        """The edges between rows `a` and `b`, by rising mutual reachability `distance`."""
        a, b, level = linkage.row_edges(self.forest, self.of_row)
        return {"a": a, "b": b, "distance": level * self.cloud.scale.step}

    def linkage(self) -> Array:
        """The single-linkage tree over the rows, as `scipy.cluster.hierarchy` takes it."""
        a, b, distance = self.spanning_tree().values()
        return linkage.linkage_matrix((a, b, distance), self.cloud.rows)

    def condensed_tree(self) -> Table:
        """A row for each candidate cluster, children before their `parent` (-1 for a root)."""
        tree, step = self.tree, self.cloud.scale.step
        return {
            "candidate": np.arange(len(tree.parent)),
            "parent": tree.parent.astype(np.int64),
            "size": tree.members.copy(),
            "birth": tree.birth * step,
            "end": tree.end * step,
            "stability": tree.stability / step,
        }

    def plot(
        self,
        kind: str,
        ax: "Axes | None" = None,
        *,
        eps: float | str | None = None,
        selection: str = "eom",
    ) -> "Axes":
        """Draw on `ax`. The kinds are those of `hdbgeo plot`, but for "compare"."""
        from hdbgeo.api.plots import draw

        with running(self._threads):
            return draw(kind, ax, self, self._with(eps, selection))

    def choose(self, parameters: Parameters) -> Selection:
        """Which candidates are selected."""
        level = self.cloud.scale.level(parameters.eps)
        return select(self.tree, level, parameters.selection == "leaf")

    def cluster_indices(self, parameters: Parameters, rows: Array) -> Array:
        """Which of these rows share a cluster, without the cost of numbering them all."""
        return score(self.tree, self.choose(parameters), self.of_row[rows])[0]

    def _with(
        self, eps: float | str | None, selection: str = "eom", center: str = "median"
    ) -> Parameters:
        built = self.parameters
        return check_parameters(
            min_pts=built.min_pts,
            min_cluster_size=built.min_cluster_size,
            max_eps=built.max_eps,
            metric=built.metric,
            eps=eps,
            selection=selection,
            center=center,
        )
