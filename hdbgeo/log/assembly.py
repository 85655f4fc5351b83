"""Makes one log of tables as they were read. Each row is checked here, and only here."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Floats, Int64s, UInt8s
from hdbgeo.errors import Warn, blaming
from hdbgeo.log.unusable import tally_rows
from hdbgeo.log.weights import read_weights
from hdbgeo.positions import placeholders
from hdbgeo.positions.locating import Located, extract_ends, locate, shift_votes
from hdbgeo.positions.problems import Problem, Tally
from hdbgeo.positions.records import Positions, RawTable, join_optional
from hdbgeo.reading import ReadOptions
from hdbgeo.tables.columns import Column, Kind, kind_of
from hdbgeo.tables.lookup import find_column
from hdbgeo.tables.stacking import stack, stack_columns


class Evidence(NamedTuple):
    """What rows contribute to the `Decisions`. That of several parts adds up."""

    votes: list[Mapping[str, Int64s]]
    census: list[placeholders.Census]


class Decisions(NamedTuple):
    """What must be decided for a data set as a whole, and not file by file."""

    shifts: Mapping[str, int]  # for each coordinate system, its datum shift
    no_fixes: placeholders.Verdict

    def include(self, other: "Decisions") -> bool:
        return other.no_fixes == self.no_fixes and other.shifts.items() <= self.shifts.items()


class Provenance(NamedTuple):
    """How a log was read, for the closing account."""

    tallies: list[Tally]  # of each row's first end
    recipes: tuple[str, ...]  # in words
    remarks: tuple[str, ...]

    @classmethod
    def of(cls, parts: list["Provenance"]) -> "Provenance":
        return cls(
            [tally for part in parts for tally in part.tallies],
            tuple(dict.fromkeys(recipe for part in parts for recipe in part.recipes)),
            tuple(dict.fromkeys(remark for part in parts for remark in part.remarks)),
        )


class Log(NamedTuple):
    table: pa.Table  # every row, as it was read
    ends: tuple[Positions, ...]  # one position a row, or two for trips; NaN where unusable
    weight: Floats | None
    group: Column | None
    provenance: Provenance
    evidence: Evidence
    decisions: Decisions


def decide(evidence: Evidence) -> Decisions:
    shifts = _choose_shifts(evidence.votes)
    return Decisions(shifts, placeholders.judge(evidence.census))


def _choose_shifts(votes: list[Mapping[str, Int64s]]) -> dict[str, int]:
    systems = {system for part in votes for system in part}
    return {s: int(np.sum([part[s] for part in votes if s in part], 0).argmax()) for s in systems}


def assemble(
    sources: list[RawTable], options: ReadOptions, warn: Warn, decided: Decisions | None = None
) -> Log:
    """`decided` is for sources that are only a part of their data set."""
    extracted, weights, groups = [], [], []
    for source in sources:
        with blaming(source.name, pa.ArrowException):
            ends = extract_ends(source, options, warn)
            extracted.append((ends, [shift_votes(end) for end in ends]))
            has_weights = options.weight and source.table.num_rows
            weights.append(
                read_weights(source.table, options.weight, options.decimal)
                if options.weight and has_weights
                else None
            )
            if options.by and source.table.num_columns:
                groups.append(find_column(source.table, options.by, "--by"))
    votes: list[Mapping[str, Int64s]] = [vote for _, votes in extracted for vote in votes]
    shifts = decided.shifts if decided else _choose_shifts(votes)
    located = [[locate(end, shifts) for end in ends] for ends, _ in extracted]

    rows = [source.table.num_rows for source in sources]
    weight = join_optional(weights, rows)
    joined = [_join(list(same), weight) for same in zip(*located, strict=True)]
    census, verdict = list[placeholders.Census](), placeholders.Verdict()
    if not options.keep_round:
        fixes = [(end.lat, end.lon, problem) for end, problem in joined]
        census, verdict = placeholders.drop_no_fixes(fixes, weight, decided and decided.no_fixes)

    parts = []
    problems = np.split(joined[0][1], np.cumsum(rows)[:-1])
    for source, places, problem in zip(sources, located, problems, strict=True):
        _mark_blank_rows(source.table, problem)
        tally = tally_rows(source, places[0]._replace(problem=problem), options)
        parts.append(Provenance([tally], tuple(p.recipe.words() for p in places), source.remarks))
    return Log(
        stack([source.table for source in sources], warn),
        tuple(positions for positions, _ in joined),
        weight,
        stack_columns(groups, warn) if groups else None,
        Provenance.of(parts),
        Evidence(votes, census),
        Decisions(shifts, verdict),
    )


def _join(parts: list[Located], weight: Floats | None) -> tuple[Positions, UInt8s]:
    """One end of all rows, in arrays of its own, with NaN where there is a problem."""
    problem = np.concatenate([part.problem for part in parts])
    if weight is not None:
        problem[(problem == Problem.NONE) & np.isnan(weight)] = Problem.WEIGHT
    lat, lon, height = parts[0].positions
    if len(parts) > 1 or problem.any():
        lat = np.concatenate([part.positions.lat for part in parts])
        lon = np.concatenate([part.positions.lon for part in parts])
        lat[problem > 0] = lon[problem > 0] = np.nan
        heights = [part.positions.height for part in parts]
        height = join_optional(heights, [len(part.problem) for part in parts])
    return Positions(
        np.require(lat, None, ["C", "W"]), np.require(lon, None, ["C", "W"]), height
    ), problem


def _mark_blank_rows(table: pa.Table, problem: UInt8s) -> None:
    if not table.num_columns or kind_of(table.field(0)) != Kind.CELL:
        return
    is_blank = problem == Problem.EMPTY
    for cells in table.columns:
        if not is_blank.any():
            return
        text = pc.utf8_trim_whitespace(cells.filter(is_blank))
        is_blank[is_blank] = pc.equal(text, "").fill_null(True).to_numpy()
    problem[is_blank] = Problem.BLANK_ROW
