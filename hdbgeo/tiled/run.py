"""The order of the tasks that cluster the positions of some parts."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdbgeo.arrays import Int32s, Records, Shapes
from hdbgeo.core.numbering import size_order
from hdbgeo.core.unions import components_of
from hdbgeo.errors import Warn
from hdbgeo.log.parts import Part, Parts
from hdbgeo.log.spread import common_groups
from hdbgeo.native.progress import announce
from hdbgeo.observations import Observations, check_size
from hdbgeo.stops.rounding import warn_of_coarse_grid
from hdbgeo.stops.table import Centroids, Findings
from hdbgeo.tiled import routing, tiles
from hdbgeo.tiled.context import BYTES_PER_SITE, Context
from hdbgeo.tiled.crew import Pool
from hdbgeo.tiled.finishing import UnitClusters
from hdbgeo.tiled.fragments import Fragments, merge, pack
from hdbgeo.tiled.scratch import vectors_of
from hdbgeo.tiled.tiling import plan_tiles


class TiledRun:
    """Call `cluster` first."""

    def __init__(self, context: Context, parts: Parts, pool: Pool, warn: Warn) -> None:
        self._context, self._parts, self._pool, self._warn = context, parts, pool, warn
        self.statistics: dict[str, int] = {}
        self.bounds = np.zeros(1, np.int64)  # of each part's observations among all
        self._sections = np.empty(0, np.int32)  # where each part's answers are

    def cluster(self, read: Callable[[Part], Observations]) -> Findings:
        """A part's groups are its own if it names them, and else numbered alike in all parts."""
        announce("routing")
        scanned = self._map(routing.survey, ((i, part, read) for i, part in enumerate(self._parts)))
        self.bounds = np.cumsum([0, *(scan.observations for scan in scanned)])
        check_size(0, sum(scan.points for scan in scanned))
        lat, lon = np.hstack([scan.rounding for scan in scanned])
        warn_of_coarse_grid(lat, lon, self._context.parameters.eps, self._warn)

        groups, numbers = common_groups([scan.groups for scan in scanned])
        group_of = [own if groups else None for own in numbers]
        sample = np.unique(np.concatenate([piece.sample for piece in scanned])[["lat", "lon"]])
        tiling = plan_tiles(vectors_of(sample), self._context.tile_sites)
        counts = np.array(
            self._map(routing.route, ((i, tiling, g) for i, g in enumerate(group_of)))
        )
        self._sections = _sections(counts.T)
        self.statistics.update(tiles=tiling.count)

        announce("tiles")
        most_sites = self._pool.task_bytes // self._pool.tasks_per_worker // BYTES_PER_SITE
        arguments = ((tile, tiling, at, most_sites) for tile, at in enumerate(_sections(counts)))
        tiled = self._map(tiles.cluster_tile, arguments)
        announce("merging")
        finished, merged = self._merge(tiled)
        finished = [tile.finished for tile in tiled] + finished

        announce("numbering")
        first_label = np.cumsum([0, *(len(unit.lowest) for unit in finished)])
        centroids, lowest, footprints = self._number_clusters(finished)
        self._map(tiles.answer, ((tile, parts, first_label) for tile, parts in enumerate(merged)))
        noise = sum(self._map(routing.count_noise, enumerate(self._sections)))
        groups = groups and groups._replace(values=groups.values.take(lowest["group"]))
        return Findings(centroids, groups, footprints, noise)

    def whereabouts(self) -> list[tuple[Context, int, Int32s]]:
        """For each part, the arguments of `routing.answers_for`."""
        return [(self._context, index, self._sections[index]) for index in range(len(self._parts))]

    def gather(self, name: str, kind: type) -> NDArray[Any]:
        """One of the answers, for every observation."""
        found: NDArray[Any] = np.empty(self.bounds[-1], kind)
        for where, (start, stop) in zip(self.whereabouts(), pairwise(self.bounds), strict=True):
            found[start:stop] = routing.answers_for(*where)[name]
        return found

    def _map(self, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> list[Any]:
        return self._pool.map(task, [(self._context, *these) for these in arguments])

    def _merge(
        self, tiled: list[tiles.TileOutcome]
    ) -> tuple[list[UnitClusters], list[list[tuple[int, slice]]]]:
        """The merged units; and for each tile, which answers of which units are its own."""
        counts = [len(tile.fragment_sizes) for tile in tiled]
        first = np.cumsum([0, *counts])
        fragments = Fragments(
            np.repeat(np.arange(len(tiled)), counts),
            np.concatenate(
                [np.cumsum(tile.fragment_sizes) - tile.fragment_sizes for tile in tiled]
            ),
            np.concatenate([tile.fragment_sizes for tile in tiled]),
        )
        contacts = np.concatenate([tile.contacts for tile in tiled])
        contacts["fragment"] += np.repeat(first[:-1], [len(tile.contacts) for tile in tiled])
        contacts = contacts[np.argsort(contacts["owner"])]
        by_owner = np.split(
            contacts["site"], np.searchsorted(contacts["owner"], range(1, len(tiled)))
        )
        asked = [(tile, sites, tiled[tile].fragment_sizes) for tile, sites in enumerate(by_owner)]
        met = np.concatenate(self._map(tiles.find_fragments, asked)) + first[contacts["owner"]]
        component = components_of(
            contacts["fragment"].astype(np.int32), met.astype(np.int32), first[-1]
        )

        most_sites = self._pool.task_bytes // BYTES_PER_SITE
        units = dict(
            enumerate(pack(fragments, component, self._context.tile_sites, most_sites), len(tiled))
        )
        self.statistics["largest_component"] = int(
            np.bincount(component, fragments.size).max(initial=0)
        )
        # A unit that needs more than its share of a worker runs alone.
        alone = [
            n
            for n, unit in units.items()
            if unit.size.sum() * self._pool.tasks_per_worker > most_sites
        ]
        finished: dict[int, UnitClusters] = {}
        for numbers in [sorted(units.keys() - set(alone)), *([number] for number in alone)]:
            finished.update(
                zip(numbers, self._map(merge, ((n, units[n]) for n in numbers)), strict=True)
            )
        answers: list[list[tuple[int, slice]]] = [[] for _ in tiled]
        for number, unit in units.items():
            owners, starts = np.unique(unit.tile, return_index=True)
            bounds = np.cumsum([0, *np.add.reduceat(unit.size, starts)])
            for owner, start, stop in zip(owners, bounds, bounds[1:], strict=False):
                answers[owner].append((number, slice(start, stop)))
        return [finished[number] for number in units], answers

    def _number_clusters(
        self, units: list[UnitClusters]
    ) -> tuple[Centroids, Records, Shapes | None]:
        """All clusters in their final order. The workers find each one's label in a file."""
        lowest = np.concatenate([unit.lowest for unit in units])
        columns = [unit.centroids for unit in units]
        found = Centroids({name: np.concatenate([c[name] for c in columns]) for name in columns[0]})
        order = size_order(found.count, (lowest["lat"], lowest["lon"]), lowest["group"])
        self._context.scratch.save(np.argsort(order), "labels")
        centroids = Centroids({name: values[order] for name, values in found.items()})
        centroids["cluster"] = np.arange(len(order))
        shapes = [unit.footprints for unit in units if unit.footprints is not None]
        return centroids, lowest[order], np.concatenate(shapes)[order] if shapes else None


def _sections(counts: Int32s) -> Int32s:
    """The file of i has `counts[i, j]` entries for j. Their start and stop, by j and then i."""
    stops = np.cumsum(counts, axis=1, dtype=np.int32).T
    return np.stack([stops - counts.T, stops], axis=2)
