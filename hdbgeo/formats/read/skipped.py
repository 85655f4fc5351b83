"""Counts the rows that cannot be clustered, and says when they show that something is wrong."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Warn
from hdbgeo.formats.read.records import Coordinates, Problem
from hdbgeo.native.kernel import Array

_EXAMPLES = 5
_ENOUGH = 10  # bad rows in one of several files, to blame the file rather than the rows
_REASONS = {
    Problem.EMPTY: "with no position",
    Problem.UNREADABLE: "unreadable",
    Problem.NOT_A_POINT: "not a point",
    Problem.OUT_OF_RANGE: "out of range",
    Problem.ZERO: "at exactly 0,0",
    Problem.WEIGHT: "with a weight that is not a whole number of 1 or more",
    Problem.BLANK_ROW: "with every cell empty",
}
_CAUSES = {
    Problem.EMPTY: "Are those the right columns? Name others with --lat and --lon",
    Problem.UNREADABLE: "Those values are not coordinates. Name other columns with --lat and --lon",
    Problem.NOT_A_POINT: "The file holds lines, polygons or multipoints; hdbgeo takes points",
    Problem.ZERO: "0,0 is what a device reports without a fix",
    Problem.WEIGHT: "Is --weight the right column?",
}
_SWAPPED = "Latitude and longitude look swapped: say which is which with --lat and --lon"


class Tally(NamedTuple):
    """Of one file, or a part of one."""

    name: str
    rows: int
    counts: Counter[Problem]
    examples: dict[Problem, list[int]]  # row numbers, from 1
    origin: str
    cause: str  # the likeliest, should most rows be unusable

    @property
    def skipped(self) -> int:
        return self.counts.total()


def tally_rows(name: str, problem: Array, found: Coordinates, first_row: int = 0) -> Tally:
    """`found` is as the file has it; its `crs` is the one that was applied."""
    bad = np.flatnonzero(problem)
    rows = {Problem(which): bad[problem[bad] == which] for which in np.unique(problem[bad])}
    counts = Counter({which: len(those) for which, those in rows.items()})
    worst = max(counts.keys() - {Problem.BLANK_ROW}, key=counts.__getitem__, default=Problem.EMPTY)
    cause = _CAUSES.get(worst) or _why_out_of_range(found, rows[worst])
    examples = {
        which: (those[:_EXAMPLES] + first_row + 1).tolist() for which, those in rows.items()
    }
    return Tally(name, len(problem), counts, examples, found.origin, cause)


def _why_out_of_range(found: Coordinates, rows: Array) -> str:
    x, y = found.x[rows], found.y[rows]
    example = f"The first has latitude or y {y[0]:.10g} and longitude or x {x[0]:.10g}"
    if (np.abs(y) <= 180).mean() > 0.9 and (np.abs(found.x) > 90).mean() < 0.01:
        return f"{example}. {_SWAPPED}"
    if ((np.abs(y) <= 90) & (x >= 0) & (x <= 360)).mean() > 0.9:
        return f"{example}. Longitudes must run from -180 to 180, not from 0 to 360"
    if found.crs:
        return f"{example}. That does not fit the coordinate system: name the right one with --crs"
    return (
        f"{example}. These are not degrees. If they are projected coordinates, name their system, "
        "such as --crs EPSG:27700"
    )


def judge(tallies: list[Tally], strict: bool, warn: Warn) -> None:
    """Fail if most rows are unusable, or with `strict` any. Otherwise warn once."""
    for tally in tallies:
        # In world-wide data, swapping puts only some of the rows out of range.
        share = 5 if tally.cause.endswith(_SWAPPED) else 2
        if tally.skipped - tally.counts[Problem.BLANK_ROW] >= _ENOUGH:
            _refuse_mostly_bad([tally], share)
    _refuse_mostly_bad(tallies, 2)
    skipped = sum(tally.skipped for tally in tallies)
    if skipped:
        rows = f"{skipped:,} of {sum(tally.rows for tally in tallies):,} rows"
        if strict:
            raise InputError(f"{rows} are unusable, which --strict forbids: {_reasons(tallies)}")
        warn(f"{rows} are unusable, and are kept with null results: {_reasons(tallies)}")


def _refuse_mostly_bad(tallies: list[Tally], share: int) -> None:
    blank = sum(tally.counts[Problem.BLANK_ROW] for tally in tallies)
    skipped, rows = sum(t.skipped for t in tallies) - blank, sum(t.rows for t in tallies) - blank
    if skipped * share > rows:
        worst = max(tallies, key=lambda tally: tally.skipped)
        raise InputError(
            f"{worst.name}: {skipped:,} of {rows:,} rows are unusable, with positions from "
            f"{worst.origin}: {_reasons(tallies)}. {worst.cause}"
        )


def _reasons(tallies: list[Tally]) -> str:
    several = len({tally.name for tally in tallies}) > 1
    reasons = []
    for which, count in sum((tally.counts for tally in tallies), Counter()).most_common():
        places = [
            f"{row} of {tally.name}" if several else str(row)
            for tally in tallies
            for row in tally.examples.get(which, [])
        ]
        rows = (
            f"row{'s' * (count > 1)} {', '.join(places[:_EXAMPLES])}{', ...' * (count > _EXAMPLES)}"
        )
        reasons.append(f"{count:,} {_REASONS[which]} ({rows})")
    return "; ".join(reasons)
