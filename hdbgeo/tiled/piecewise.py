"""A log that workers read piece by piece, and in the end write out again."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from hdbgeo.errors import Warn
from hdbgeo.formats.read.inputs import Piece
from hdbgeo.log.assembly import Decisions, Evidence, Provenance, common_ends, decide
from hdbgeo.log.heads import head_of
from hdbgeo.log.parts import Crew, Part, Parts
from hdbgeo.log.spread import Spread, with_ends
from hdbgeo.native.progress import announce
from hdbgeo.positions.problems import Problem, Tally
from hdbgeo.tables.columns import kind_of
from hdbgeo.tables.stacking import stack, with_columns
from hdbgeo.tables.typed import common_type
from hdbgeo.tiled import pieces
from hdbgeo.tiled.pieces import Scan, Source

_NAME = "piece"


class PiecewiseLog:
    """Call `read`, and then `write` if the labeled rows are wanted."""

    def __init__(self, source: Source, inputs: list[Piece], crew: Crew, warn: Warn) -> None:
        self._source, self._pieces, self._crew, self._warn = source, inputs, crew, warn
        self._scans: list[Scan] = []

    def read(self) -> Spread:
        announce("reading")
        scans = self._scans = self._scan(range(len(self._pieces)), None)
        decided = self._agree()
        for warning in (warning for scan in scans for warning in scan.warnings):
            self._warn(warning)
        ends = common_ends([(s.provenance.tallies[-1].name, s.rows, s.ends) for s in scans])
        log = Spread(
            self._parts(),
            self._common_head(decided) if self._source.keeps_columns else pa.table({}),
            ends,
            scans[0].subject,
            any(scan.has_weights for scan in scans),
            any(scan.has_groups for scan in scans),
            self._provenance(),
        )
        return with_ends(log, ends)

    def write(
        self, folder: str, columns: Callable[..., dict[str, pa.Array]], own: list[tuple[Any, ...]]
    ) -> None:
        """A file for each piece. In name order they hold the rows in input order.

        `columns(part, *own[index])` gives the results for a piece's rows.
        """
        announce("writing")
        parts = self._parts()
        results = {name: values[:0] for name, values in columns(parts[0], *own[0]).items()}
        schema = with_columns(pa.Table.from_batches([], self._common_schema()), results).schema
        tasks = []
        for index, (piece, scan) in enumerate(zip(self._pieces, self._scans, strict=True)):
            path = os.path.join(folder, f"part-{index:06}.parquet")
            output = pieces.Output(path, schema, scan.decisions, scan.checksum)
            tasks.append((self._source, piece, output, columns, own[index]))
        parts.map(pieces.write, tasks)

    def _agree(self) -> Decisions:
        """A piece is read again if the whole data set decides otherwise than it did alone."""
        scans = self._scans
        while True:  # other datum shifts can change the census, but nothing changes the votes
            votes = [vote for scan in scans for vote in scan.evidence.votes]
            decided = decide(Evidence(votes, [c for scan in scans for c in scan.evidence.census]))
            stale = [i for i, scan in enumerate(scans) if not decided.include(scan.decisions)]
            if not stale:
                return decided
            for index, scan in zip(stale, self._scan(stale, decided), strict=True):
                scans[index] = scan

    def _common_head(self, decided: Decisions) -> pa.Table:
        """Pieces whose columns differ are read again, to have those of one stacked table."""
        heads = self._parts().each(_head)
        head = stack(heads, self._warn)
        if len({_columns(one) for one in heads}) == 1:
            return head
        self._scan(range(len(heads)), decided, _models(heads))
        return stack(self._parts().each(_head), self._warn)

    def _parts(self) -> Parts:
        return Parts(self._crew, _NAME, [scan.rows for scan in self._scans])

    def _scan(self, indices: Iterable[int], *how: Any) -> list[Scan]:
        parts = Parts(self._crew, _NAME, [0] * len(self._pieces))
        return self._crew.map(
            pieces.scan, ((parts[i], self._source, self._pieces[i], *how) for i in indices)
        )

    def _provenance(self) -> Provenance:
        """By file, as if each had been read whole."""
        files: list[list[Provenance]] = []
        for piece, scan in zip(self._pieces, self._scans, strict=True):
            if not (piece.row_groups and piece.row_groups.start):
                files.append([])
            files[-1].append(scan.provenance)
        return Provenance.of([own[0] if len(own) == 1 else _as_one(own) for own in files])

    def _common_schema(self) -> pa.Schema:
        types: dict[str, list[pa.DataType]] = {}
        for field in (field for scan in self._scans for field in scan.schema):
            types.setdefault(field.name, []).append(field.type)
        large = {name for scan in self._scans for name in scan.beyond_floats}
        return pa.schema((n, common_type(found, n not in large)) for n, found in types.items())


def _as_one(file: list[Provenance]) -> Provenance:
    whole = Provenance.of(file)
    halves = [_joined(whole.halves)] if whole.halves else []
    return whole._replace(tallies=[_joined(whole.tallies)], halves=halves)


def _joined(tallies: list[Tally]) -> Tally:
    examples: dict[Problem, list[int]] = {}
    for problem, rows in (item for tally in tallies for item in tally.examples.items()):
        examples.setdefault(problem, []).extend(rows)
    worst = max(tallies, key=lambda tally: (tally.suspects, tally.skipped))
    return worst._replace(
        rows=sum(tally.rows for tally in tallies),
        counts=sum((tally.counts for tally in tallies), Counter()),
        examples=examples,
        suspects=sum(tally.suspects for tally in tallies),
    )


def _head(part: Part) -> pa.Table:
    return head_of(part["table"], part.first_row)


def _columns(table: pa.Table) -> tuple[Any, ...]:
    return tuple((field.name, field.type, kind_of(field)) for field in table.schema)


def _models(heads: list[pa.Table]) -> list[pa.Table]:
    """One head for each way to have columns, and to leave some of them empty."""
    found: dict[Any, pa.Table] = {}
    for head in heads:
        filled = tuple(column.null_count < len(column) for column in head.columns)
        found.setdefault((_columns(head), filled), head)
    return list(found.values())
