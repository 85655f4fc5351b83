"""The order of the tasks. Rows pass through here only on their way to a registry."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Int32s, Records, Shapes
from hdbgeo.core.cloud import on_sphere
from hdbgeo.core.numbering import size_order
from hdbgeo.core.unions import components_of
from hdbgeo.errors import Warn, ignore
from hdbgeo.formats.read.inputs import Piece
from hdbgeo.log.assembly import Evidence, Provenance, decide
from hdbgeo.native.progress import announce
from hdbgeo.observations import Observations, check_size
from hdbgeo.pipeline import ROW_COLUMNS
from hdbgeo.stops.rounding import warn_of_coarse_grid
from hdbgeo.stops.table import Centroids, Findings
from hdbgeo.tables.columns import Column
from hdbgeo.tables.groups import group_rows
from hdbgeo.tables.stacking import stack_columns, with_columns
from hdbgeo.tables.typed import common_type
from hdbgeo.tiled import pieces, tiles
from hdbgeo.tiled.context import BYTES_PER_SITE, Context
from hdbgeo.tiled.finishing import UnitClusters
from hdbgeo.tiled.fragments import Fragments, merge, pack
from hdbgeo.tiled.scratch import POINT, vectors_of
from hdbgeo.tiled.tiling import plan_tiles
from hdbgeo.times.moments import Times


class Pool(Protocol):
    task_bytes: int  # the memory that a task has when it is alone on its worker
    tasks_per_worker: int

    def map(self, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> list[Any]: ...


class TiledRun:
    """Call `read`, then `cluster`, and then `write` if the labeled rows are wanted."""

    def __init__(self, context: Context, inputs: list[Piece], pool: Pool, warn: Warn) -> None:
        self._context, self._pieces, self._pool, self._warn = context, inputs, pool, warn
        self.statistics: dict[str, int] = {}
        self._scans: list[pieces.Scan] = []  # from `read`
        self._sections = np.empty(0, np.int32)  # from `cluster`: where each piece's answers are
        self._group_of: list[Int32s] = []  # and the numbers of its groups
        self._groups: Column | None = None

    def read(self) -> Provenance:
        """A piece is read again if the whole data set decides otherwise than it did alone."""
        announce("reading")
        scans = self._map(pieces.scan, ((i, piece, None) for i, piece in enumerate(self._pieces)))
        while True:  # other datum shifts can change the census, but nothing changes the votes
            votes = [vote for scan in scans for vote in scan.evidence.votes]
            decided = decide(Evidence(votes, [c for scan in scans for c in scan.evidence.census]))
            stale = [i for i, scan in enumerate(scans) if not decided.include(scan.decisions)]
            if not stale:
                break
            again = self._map(pieces.scan, ((i, self._pieces[i], decided) for i in stale))
            for index, scan in zip(stale, again, strict=True):
                scans[index] = scan
        self._scans = scans
        for warning in (warning for scan in scans for warning in scan.warnings):
            self._warn(warning)
        return Provenance.of([scan.provenance for scan in scans])

    def cluster(self) -> Findings:
        scanned = self._scans
        check_size(0, sum(scan.points for scan in scanned))
        lat, lon = np.hstack([scan.rounding for scan in scanned])
        warn_of_coarse_grid(lat, lon, self._context.parameters.eps, self._warn)

        announce("routing")
        groups, group_of = self._number_groups(scanned)
        self._groups, self._group_of = groups, group_of
        sample = np.unique(np.concatenate([piece.sample for piece in scanned])[["lat", "lon"]])
        tiling = plan_tiles(vectors_of(sample), self._context.tile_sites)
        counts = np.array(self._map(pieces.route, ((i, tiling, g) for i, g in enumerate(group_of))))
        self._sections = _sections(counts.T)
        self.statistics.update(pieces=len(counts), tiles=tiling.count)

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
        noise = sum(self._map(pieces.count_noise, enumerate(self._sections)))
        groups = groups and groups._replace(values=groups.values.take(lowest["group"]))
        return Findings(centroids, groups, footprints, noise)

    def points(self) -> tuple[Observations, Int32s, Times | None]:
        """Every usable row, with its cluster and its time. Only a registry needs them here."""
        count = len(self._pieces)
        self._map(
            pieces.gather_points, zip(range(count), self._sections, self._group_of, strict=True)
        )
        points = np.concatenate([self._context.scratch.load("points", i) for i in range(count)])
        lat, lon, weight, group, cluster, seconds, offset = (
            np.ascontiguousarray(points[name]) for name in POINT.names or ()
        )
        times = None if np.isnan(seconds).all() else Times(seconds, offset)
        cloud = on_sphere(lat, lon, weight, group if self._groups else None)
        return Observations(cloud, None, self._groups), cluster, times

    def write(self, folder: str, ids: dict[str, pa.Array]) -> None:
        """A file for each piece. In name order they hold the rows in input order.

        `ids` are columns with an entry for each usable row.
        """
        table = pa.table(ids)
        with pa.ipc.new_file(self._context.scratch.path("ids"), table.schema) as file:
            file.write_table(table)
        results = {name: pa.array(np.empty(0, kind)) for name, kind in ROW_COLUMNS.items()}
        results |= {name: values[:0] for name, values in ids.items()}
        schema = with_columns(pa.Table.from_batches([], self._common_schema()), results).schema
        parts, first_point = [], 0
        for index, (piece, scan) in enumerate(zip(self._pieces, self._scans, strict=True)):
            path = os.path.join(folder, f"part-{index:06}.parquet")
            part = pieces.Part(path, schema, scan.decisions, scan.checksum, first_point)
            first_point += scan.usable_rows
            parts.append((index, piece, self._sections[index], part))
        self._map(pieces.write_part, parts)

    def _common_schema(self) -> pa.Schema:
        types: dict[str, list[pa.DataType]] = {}
        for field in (field for scan in self._scans for field in scan.schema):
            types.setdefault(field.name, []).append(field.type)
        large = {name for scan in self._scans for name in scan.beyond_floats}
        return pa.schema((n, common_type(found, n not in large)) for n, found in types.items())

    def _map(self, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> list[Any]:
        return self._pool.map(task, [(self._context, *these) for these in arguments])

    def _number_groups(self, scanned: list[pieces.Scan]) -> tuple[Column | None, list[Int32s]]:
        """All groups' values, and for each piece the numbers that its own get."""
        present = [scan.groups for scan in scanned if scan.groups is not None]
        if not present:
            return None, [np.zeros(1, np.int32)] * len(scanned)
        numbers, values = group_rows(stack_columns(present, ignore))
        sizes = [0 if scan.groups is None else len(scan.groups.values) for scan in scanned]
        return values, np.split(numbers, np.cumsum(sizes)[:-1])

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
