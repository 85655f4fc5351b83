"""Says when unusable rows show that the reading is wrong, and what would mend it."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Int64s
from hdbgeo.errors import InputError, Warn
from hdbgeo.positions.locating import Located
from hdbgeo.positions.problems import Problem, Tally, count_problems, reasons, unusable_warning
from hdbgeo.positions.records import RawTable
from hdbgeo.positions.units import fitting_units, in_range
from hdbgeo.reading import ReadOptions
from hdbgeo.tables.lookup import column_at, sample

_ENOUGH = 10  # suspect rows in one of several files, to blame the file rather than the rows
# These may show a wrong reading. The others are ordinary, however many rows have them.
_SUSPECT = Problem.UNREADABLE, Problem.NOT_A_POINT, Problem.OUT_OF_RANGE, Problem.WEIGHT
_SWAPPED = "Latitude and longitude look swapped: pass"


def tally_rows(source: RawTable, end: Located, options: ReadOptions) -> Tally:
    tally = count_problems(source.name, end.problem, source.first_row)
    counts, origin = tally.counts, end.recipe.origin()
    suspects = Counter({problem: counts[problem] for problem in _SUSPECT if counts[problem]})
    if counts[Problem.OUT_OF_RANGE]:  # one value again and again, such as 999, is a placeholder
        beyond = end.problem == Problem.OUT_OF_RANGE
        suspects[Problem.OUT_OF_RANGE] = len(np.unique(end.raw.x[beyond] + 1j * end.raw.y[beyond]))
    telling = counts.keys() - {Problem.BLANK_ROW}
    if suspects.total() > counts[Problem.SHIFTED]:
        telling = set(suspects)
    if not telling:
        return tally._replace(origin=origin)
    worst = max(sorted(telling), key=counts.__getitem__)
    cause = _cause(worst, np.flatnonzero(end.problem == worst), source.table, end, options)
    return tally._replace(suspects=suspects.total(), origin=origin, cause=cause)


def _cause(
    problem: Problem, rows: Int64s, table: pa.Table, end: Located, options: ReadOptions
) -> str:
    other_columns = "Are those the right columns?" + (
        "" if options.lat else " Name others with --lat and --lon"
    )
    match problem:
        case Problem.OUT_OF_RANGE:
            return _why_out_of_range(end, rows, options)
        case Problem.SHIFTED:
            cells = [column[rows[0]].as_py() for column in table.columns[:12]]
            shown = ", ".join(f"{n}: {c[:30]!r}" for n, c in enumerate(cells, 1) if c is not None)
            return (
                f"The rows do not fit the header; the first has the cells {shown}. If two of "
                "them are the position, give their numbers, such as --lat 2 --lon 3"
            )
        case Problem.NOT_A_POINT:
            return "It holds lines, polygons or multipoints, and hdbgeo takes points"
        case Problem.PLACEHOLDER | Problem.COARSE:
            return (
                "That is what a device reports without a fix. If they are places, pass --keep-round"
            )
        case Problem.WEIGHT:
            return f"Does {options.weight!r} hold counts?"
        case Problem.UNREADABLE if not options.decimal and _has_two_marks(table, rows[0], end):
            return f"{other_columns}. If their thousands are set off, pass --decimal point or comma"
    return other_columns


def _has_two_marks(table: pa.Table, row: int, end: Located) -> bool:
    """As in 1.234.567."""
    columns = (
        column_at(table.slice(row, 1), name)
        for name in end.recipe.lat.columns + end.recipe.lon.columns
    )
    cells = (cell for column in columns if column for cell in sample(column))
    return any(re.fullmatch(r"-?\d+([.,]\d+){2,}", cell) for cell in cells)


def _why_out_of_range(end: Located, rows: Int64s, options: ReadOptions) -> str:
    x, y = end.raw.x[rows[:1000]], end.raw.y[rows[:1000]]
    example = f"The first has latitude or y {y[0]:.10g} and longitude or x {x[0]:.10g}"
    is_degrees = end.recipe.unit == "degrees" and not end.raw.crs
    if is_degrees and in_range(x, y).mean() > 0.9 and (np.abs(end.raw.x) > 90).mean() < 0.01:
        return f"{example}. {_SWAPPED} {end.recipe.swapping()}"
    if end.raw.crs and not in_range(y, x).any() and end.recipe.unit == "degrees" and options.crs:
        return f"{example}, which is nowhere in {end.recipe.system}. Are they in another system?"
    choices = [
        f"\n  --unit {unit} puts it at {lat:.5f}, {lon:.5f}"
        for unit, lat, lon in fitting_units(y, x)
        if unit != end.recipe.unit
    ]
    if not (end.recipe.lat.hemisphere_column or options.crs):
        example_system = ", such as EPSG:27700" * (not choices)
        choices.append(f"\n  if they are projected, name their system with --crs{example_system}")
    return (
        f"{example}. {'Say what they are:' if choices else 'That is no position'}{''.join(choices)}"
    )


def judge_rows(
    tallies: list[Tally],
    strict: bool,
    warn: Warn,
    verb: str = "are unusable",
    fate: str = "are kept with null results",
) -> None:
    """Fail if the reading must be wrong, or with `strict` on any unusable row. Else warn once."""
    for tally in tallies:
        # In world-wide data, swapping puts only some of the rows out of range.
        if tally.suspects >= _ENOUGH:
            _refuse_misread([tally], 4 if _SWAPPED in tally.cause else 1)
    _refuse_misread(tallies, 1)
    if any(tally.skipped for tally in tallies):
        if strict:
            raise InputError(unusable_warning(tallies, f"{verb}, which --strict forbids"))
        warn(unusable_warning(tallies, f"{verb}, and {fate}"))


def filled_rows(tallies: list[Tally]) -> int:
    """Those with anything in them."""
    return sum(tally.rows - tally.counts[Problem.BLANK_ROW] for tally in tallies)


def _refuse_misread(tallies: list[Tally], usable_per_suspect: int) -> None:
    rows, usable = filled_rows(tallies), sum(tally.rows - tally.skipped for tally in tallies)
    if sum(tally.suspects for tally in tallies) * usable_per_suspect > usable or rows > usable == 0:
        worst = max(tallies, key=lambda tally: (tally.suspects, tally.skipped))
        raise InputError(
            f"{worst.name}: {rows - usable:,} of {rows:,} rows are unusable, with positions from "
            f"{worst.origin}: {reasons(tallies)}. {worst.cause}"
        )
