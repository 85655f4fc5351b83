"""The order of the tasks. Only counts, samples, contacts and clusters pass through here."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from hdbgeo.api.arrays import check_total_weight
from hdbgeo.api.clustering import COLUMNS, Centroids
from hdbgeo.core.numbering import size_order
from hdbgeo.core.unions import components_of
from hdbgeo.formats.columns import Warn, with_columns
from hdbgeo.formats.read.points import Piece
from hdbgeo.formats.read.skipped import judge
from hdbgeo.formats.tables import group_rows, stack_groups
from hdbgeo.formats.typed import common_type
from hdbgeo.native.kernel import Array
from hdbgeo.native.progress import announce
from hdbgeo.rows import Found
from hdbgeo.stops.rounding import coarse_grid_warning
from hdbgeo.tiled import pieces, tiles
from hdbgeo.tiled.context import BYTES_PER_SITE, Context
from hdbgeo.tiled.finishing import Finished
from hdbgeo.tiled.fragments import Fragments, merge, pack
from hdbgeo.tiled.scratch import vectors_of
from hdbgeo.tiled.tiling import plan_tiles


class Pool(Protocol):
    task_bytes: int  # the memory that a task has when it is alone on its worker
    tasks_per_worker: int

    def map(self, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> list[Any]: ...


class TiledRun:
    """Call `cluster`, and then `write` if the labeled rows are wanted."""

    def __init__(self, context: Context, inputs: list[Piece], pool: Pool, warn: Warn) -> None:
        self._context, self._pieces, self._pool, self._warn = context, inputs, pool, warn
        self.statistics: dict[str, int] = {}

    def cluster(self) -> Found:
        announce("reading")
        scanned = self._map(pieces.scan, enumerate(self._pieces))
        self._review(scanned)
        self._schemas = [piece.schema for piece in scanned]

        announce("routing")
        groups, group_of = self._number_groups(scanned)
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
        remarks = tuple(dict.fromkeys(remark for piece in scanned for remark in piece.remarks))
        groups = None if groups is None else groups.take(lowest["group"])
        tallies = [piece.tally for piece in scanned]
        return Found(
            self._context.parameters, centroids, groups, footprints, tallies, noise, remarks
        )

    def write(self, folder: str, stop_ids: pa.Array | None) -> None:
        """A file for each piece. In name order they hold the rows in input order."""
        results = dict(zip(COLUMNS, (pa.int64(), pa.float64(), pa.float64()), strict=True))
        if stop_ids is not None:
            results["stop_id"] = stop_ids.type
            table = pa.table([stop_ids], ["stop_id"])
            with pa.ipc.new_file(self._context.scratch.path("ids"), table.schema) as file:
                file.write_table(table)
        types: dict[str, list[pa.DataType]] = {}
        for field in (field for schema in self._schemas for field in schema):
            types.setdefault(field.name, []).append(field.type)
        inputs = pa.schema((name, common_type(found)) for name, found in types.items())
        empty = {name: pa.array([], kind) for name, kind in results.items()}
        schema = with_columns(pa.Table.from_batches([], inputs), empty).schema
        parts = (
            (
                index,
                piece,
                self._sections[index],
                pieces.Part(os.path.join(folder, f"part-{index:06}.parquet"), schema),
            )
            for index, piece in enumerate(self._pieces)
        )
        self._map(pieces.write_part, parts)

    def _map(self, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> list[Any]:
        return self._pool.map(task, [(self._context, *these) for these in arguments])

    def _review(self, scanned: list[pieces.Scanned]) -> None:
        for warning in (warning for piece in scanned for warning in piece.warnings):
            self._warn(warning)
        judge([piece.tally for piece in scanned], self._context.reading.strict, self._warn)
        check_total_weight(sum(piece.points for piece in scanned))
        lat, lon = np.hstack([piece.rounding for piece in scanned])
        if coarse := coarse_grid_warning(lat, lon, self._context.parameters.eps):
            self._warn(coarse)

    def _number_groups(self, scanned: list[pieces.Scanned]) -> tuple[pa.Table | None, list[Array]]:
        """All groups' values, and for each piece the numbers that its own get."""
        stacked = stack_groups([piece.groups for piece in scanned])
        if stacked is None:
            return None, [np.zeros(1, np.int32)] * len(scanned)
        numbers, values = group_rows(stacked)
        sizes = [0 if piece.groups is None else piece.groups.num_rows for piece in scanned]
        return values, np.split(numbers, np.cumsum(sizes)[:-1])

    def _merge(
        self, tiled: list[tiles.Tiled]
    ) -> tuple[list[Finished], list[list[tuple[int, slice]]]]:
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
        finished: dict[int, Finished] = {}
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

    def _number_clusters(self, units: list[Finished]) -> tuple[Centroids, Array, Array | None]:
        """All clusters in their final order. The workers find each one's label in a file."""
        lowest = np.concatenate([unit.lowest for unit in units])
        found = Centroids(
            *map(np.concatenate, zip(*(unit.centroids for unit in units), strict=True))
        )
        order = size_order(found.count, (lowest["lat"], lowest["lon"]), lowest["group"])
        self._context.scratch.save(np.argsort(order), "labels")
        centroids = Centroids(np.arange(len(order)), *(column[order] for column in found[1:]))
        shapes = [unit.footprints for unit in units if unit.footprints is not None]
        return centroids, lowest[order], np.concatenate(shapes)[order] if shapes else None


def _sections(counts: Array) -> Array:
    """The file of i has `counts[i, j]` entries for j. Their start and stop, by j and then i."""
    stops = np.cumsum(counts, axis=1, dtype=np.int32).T
    return np.stack([stops - counts.T, stops], axis=2)
