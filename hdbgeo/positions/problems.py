"""Why rows cannot be clustered, counted and put in words."""

from collections import Counter
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, UInt8s

_EXAMPLES = 5


class Problem(IntEnum):
    """Why a row cannot be clustered."""

    NONE = 0
    EMPTY = 1
    UNREADABLE = 2
    NOT_A_POINT = 3
    OUT_OF_RANGE = 4
    PLACEHOLDER = 5
    COARSE = 6
    SHIFTED = 7
    WEIGHT = 8
    BLANK_ROW = 9  # nothing in any cell, as spreadsheets leave them


_REASONS = {
    Problem.EMPTY: "with no position",
    Problem.UNREADABLE: "unreadable",
    Problem.NOT_A_POINT: "not a point",
    Problem.OUT_OF_RANGE: "out of range",
    Problem.PLACEHOLDER: "at a placeholder such as 0,0",
    Problem.COARSE: "rounded far more coarsely than the others",
    Problem.SHIFTED: "with too few or too many cells, which may have shifted",
    Problem.WEIGHT: "with a weight that is not a whole number of 1 or more",
    Problem.BLANK_ROW: "with every cell empty",
}


class Tally(NamedTuple):
    """The rows of one file, or of a part of one."""

    name: str
    rows: int
    counts: Counter[Problem]
    examples: dict[Problem, list[int]]  # row numbers, from 1
    suspects: int = 0  # rows that suggest a wrong reading
    origin: str = ""  # of the positions
    cause: str = ""  # the likeliest, should too many rows be unusable

    @property
    def skipped(self) -> int:
        return self.counts.total()


def problems_where(*cases: tuple[Bools, Problem]) -> UInt8s:
    """The first case that holds for each row."""
    problem = np.zeros(len(cases[0][0]), np.uint8)
    for holds, which in reversed(cases):
        problem[holds] = which
    return problem


def count_problems(name: str, problem: UInt8s, first_row: int = 0) -> Tally:
    bad = np.flatnonzero(problem)
    rows = {Problem(which): bad[problem[bad] == which] for which in np.unique(problem[bad])}
    counts = Counter({which: len(those) for which, those in rows.items()})
    examples = {which: (r[:_EXAMPLES] + first_row + 1).tolist() for which, r in rows.items()}
    return Tally(name, len(problem), counts, examples)


def unusable_warning(
    tallies: list[Tally], outcome: str = "are unusable, and are kept with null results"
) -> str:
    skipped, rows = sum(tally.skipped for tally in tallies), sum(tally.rows for tally in tallies)
    return f"{skipped:,} of {rows:,} rows {outcome}: {reasons(tallies)}"


def reasons(tallies: list[Tally]) -> str:
    several = len({tally.name for tally in tallies}) > 1
    counts = sum((tally.counts for tally in tallies), Counter())
    parts = []
    for problem in sorted(counts, key=lambda problem: (-counts[problem], problem)):
        places = [
            f"{row} of {tally.name}" if several else str(row)
            for tally in tallies
            for row in tally.examples.get(problem, [])
        ]
        count, shown = counts[problem], ", ".join(places[:_EXAMPLES])
        rows = f"row{'s' * (count > 1)} {shown}{', ...' * (count > _EXAMPLES)}"
        parts.append(f"{count:,} {_REASONS[problem]} ({rows})")
    return "; ".join(parts)
