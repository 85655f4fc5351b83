"""Makes one log of tables as they were read. A table's rows are checked here, and only here."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Floats, Int64s, UInt8s
from hdbgeo.errors import InputError, Warn, blaming
from hdbgeo.log.unusable import judge_rows, tally_rows
from hdbgeo.log.weights import read_weights
from hdbgeo.positions import placeholders
from hdbgeo.positions.locating import Extracted, Located, extract_ends, locate, shift_votes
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

    tallies: list[Tally]  # of the rows without any usable position
    halves: list[Tally]  # of the trips that lack one end
    recipes: tuple[str, ...]  # in words
    remarks: tuple[str, ...]

    @classmethod
    def of(cls, parts: list["Provenance"]) -> "Provenance":
        return cls(
            [tally for part in parts for tally in part.tallies],
            [tally for part in parts for tally in part.halves],
            tuple(dict.fromkeys(recipe for part in parts for recipe in part.recipes)),
            tuple(dict.fromkeys(remark for part in parts for remark in part.remarks)),
        )


class Log(NamedTuple):
    table: pa.Table  # every row, as it was read
    ends: tuple[Positions, ...]  # one position a row, or two for trips; NaN where unusable
    subject: str  # the name of the first end's latitude, if it has one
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


class _Part(NamedTuple):
    """One source, with what its columns mean."""

    source: RawTable
    ends: list[Extracted]
    votes: list[Mapping[str, Int64s]]
    weight: Floats | None
    group: Column | None


def assemble(
    sources: list[RawTable], options: ReadOptions, warn: Warn, decided: Decisions | None = None
) -> Log:
    """`decided` is for sources that are only a part of their data set."""
    parts = _alike([_understand(source, options, warn) for source in sources])
    votes = [vote for part in parts for vote in part.votes]
    shifts = decided.shifts if decided else _choose_shifts(votes)
    located = [[locate(end, shifts) for end in part.ends] for part in parts]

    rows = [source.table.num_rows for source in sources]
    weight = join_optional([part.weight for part in parts], rows)
    ends, problems = zip(
        *(_join(list(end), weight) for end in zip(*located, strict=True)), strict=True
    )
    census, verdict = list[placeholders.Census](), placeholders.Verdict()
    if not options.keep_round:  # this overwrites what is no fix, in `ends` and in `problems`
        fixes = [(end.lat, end.lon, problem) for end, problem in zip(ends, problems, strict=True)]
        census, verdict = placeholders.drop_no_fixes(fixes, weight, decided and decided.no_fixes)

    by_source = np.split(np.array(problems), np.cumsum(rows)[:-1], axis=1)
    accounts = [_account(*one, options) for one in zip(sources, located, by_source, strict=True)]
    groups = [part.group for part in parts if part.group]
    return Log(
        stack([source.table for source in sources], warn),
        ends,
        "".join(located[0][0].recipe.lat.columns[:1]),
        weight,
        stack_columns(groups, warn) if groups else None,
        Provenance.of(accounts),
        Evidence(votes, census),
        Decisions(shifts, verdict),
    )


def review(provenance: Provenance, strict: bool, warn: Warn) -> None:
    """Fail if the rows show that the reading is wrong. Otherwise warn of the unusable ones."""
    judge_rows(provenance.tallies, strict, warn)
    judge_rows(provenance.halves, strict, warn, "lack one end", "have no stop there")


def _understand(source: RawTable, options: ReadOptions, warn: Warn) -> _Part:
    table, weight, group = source.table, None, None
    with blaming(source.name, pa.ArrowException):
        ends = extract_ends(source, options, warn)
        if options.weight and table.num_rows:
            weight = read_weights(table, options.weight, options.decimal)
        if options.by and table.num_columns:
            group = find_column(table, options.by, "--by")
        return _Part(source, ends, [shift_votes(end) for end in ends], weight, group)


def _alike(parts: list[_Part]) -> list[_Part]:
    count = common_ends([(p.source.name, p.source.table.num_rows, len(p.ends)) for p in parts])
    return [part._replace(ends=(part.ends * 2)[:count]) for part in parts]


def common_ends(sources: list[tuple[str, int, int]]) -> int:
    """Each source is a name, and its numbers of rows and ends. An empty one goes by the others."""
    names = {ends: name for name, rows, ends in sources if rows}
    if len(names) > 1:
        raise InputError(
            f"{names[2]} holds trips, but {names[1]} has one position a row. "
            "Pass --kind points for the trips' starts alone"
        )
    return max(names or [ends for _, _, ends in sources])


def _account(
    source: RawTable, ends: list[Located], problems: UInt8s, options: ReadOptions
) -> Provenance:
    """`problems` has a row for each end."""
    is_lost = problems.all(axis=0)
    lost = problems[0] * is_lost
    _mark_blank_rows(source.table, lost)
    halves = []
    if len(ends) == 2:
        worse = ends[int(np.count_nonzero(problems[1]) > np.count_nonzero(problems[0]))]
        half = problems.max(axis=0) * ~is_lost
        halves.append(tally_rows(source, worse._replace(problem=half), options))
    tally = tally_rows(source, ends[0]._replace(problem=lost), options)
    return Provenance([tally], halves, tuple(end.recipe.words() for end in ends), source.remarks)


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
