"""Chooses the columns that hold each row's position, and reads them."""

import re
import shlex

import numpy as np
import pyarrow as pa

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Warn, whole
from hdbgeo.formats.read import geometries
from hdbgeo.formats.read.notations import in_signed_degrees
from hdbgeo.formats.read.numbers import read_numbers
from hdbgeo.formats.read.position_names import Candidate, Style, named_pairs, one_column_subject
from hdbgeo.formats.read.records import Coordinates, Problem, ReadOptions, problems_where
from hdbgeo.formats.read.systems import is_projected
from hdbgeo.formats.tables import find_column, listing, text_column

SAMPLE_ROWS = 200


def read_positions(table: pa.Table, options: ReadOptions, warn: Warn) -> Coordinates:
    candidate = choose(table, options)
    if options.crs and is_projected(options.crs):
        _refuse_doubtful_commas(table.slice(0, SAMPLE_ROWS), candidate)
    return read_candidate(table, candidate, warn)


def choose(table: pa.Table, options: ReadOptions) -> Candidate:
    names = table.column_names
    if options.lat and options.lon:
        y, x = find_column(names, options.lat, "--lat"), find_column(names, options.lon, "--lon")
        return Candidate(Style.ONE_COLUMN if x == y else Style.DEGREES, "", y, x)

    sample = table.slice(0, SAMPLE_ROWS)
    found = sorted(named_pairs(names) + _single_columns(sample), key=lambda c: c.style)
    if not found:
        raise InputError(
            f"no column is named like a position. {listing(names)}. Name two with --lat and "
            "--lon, or give their positions if there is no header: --lat 1 --lon 2"
        )
    planar = [candidate for candidate in found if candidate.style >= Style.XY]
    if planar and options.crs and is_projected(options.crs):
        found = planar
    subject = found[0].subject
    rivals = {
        candidate.subject: candidate
        for candidate in reversed(found)
        if (candidate.style >= Style.XY) == (found[0].style >= Style.XY)
        and (candidate.subject or candidate.style == found[0].style)
    }
    if "" in rivals:
        subject = ""
    elif len(rivals) > 1:
        choices = (
            f"  --lat {shlex.quote(names[rival.y])} --lon {shlex.quote(names[rival.x])}"
            for rival in sorted(rivals.values(), key=lambda rival: rival.y)[:20]
        )
        raise InputError("it has several positions. Choose one:\n" + "\n".join(choices))
    # One position may be given in several notations, not all of them intact.
    notations = [candidate for candidate in found if candidate.subject == subject]
    if len(notations) == 1 or options.crs:
        return notations[0]
    return next((c for c in notations if _mostly_degrees(sample, c)), notations[0])


def _single_columns(sample: pa.Table) -> list[Candidate]:
    found = []
    for index, field in enumerate(sample.schema):
        if "string" not in str(field.type):
            continue
        values = [value for value in text_column(sample[:20], index).to_pylist() if value]
        subject = one_column_subject(field.name)
        hits = sum(geometries.holds_position(field.name, value) for value in values[:5])
        if hits or (subject is not None and not sample.num_rows):
            found.append(
                Candidate(
                    Style.ONE_COLUMN, field.name if subject is None else subject, index, index
                )
            )
    return found


def _mostly_degrees(sample: pa.Table, candidate: Candidate) -> bool:
    found = read_candidate(sample, candidate, lambda _: None)
    good = (np.abs(found.y) <= 90) & (np.abs(found.x) <= 180)
    return bool(2 * good.sum() > (found.problem != Problem.EMPTY).sum())


def read_candidate(table: pa.Table, candidate: Candidate, warn: Warn) -> Coordinates:
    y_name, x_name = table.column_names[candidate.y], table.column_names[candidate.x]
    if candidate.style == Style.ONE_COLUMN:
        column = table.column(candidate.x)
        if "binary" in str(column.type) or pa.types.is_struct(column.type):
            found = geometries.from_geometry(column, warn)
        else:
            found = geometries.from_text(x_name, whole(text_column(table, candidate.x)), warn)
        return found._replace(origin=f"column {x_name!r}")
    y, no_y = read_numbers(table, candidate.y, "NS")
    x, no_x = read_numbers(table, candidate.x, "EW")
    if candidate.style == Style.DEGREES:
        y = in_signed_degrees(y, table, candidate.y, "NS")
        x = in_signed_degrees(x, table, candidate.x, "EW")
    return Coordinates(
        x,
        y,
        problems_where((no_x | no_y, Problem.EMPTY)),
        origin=f"columns {y_name!r} and {x_name!r}",
        must_be_projected=candidate.style == Style.EASTING,
    )


def _refuse_doubtful_commas(sample: pa.Table, candidate: Candidate) -> None:
    for index in candidate.x, candidate.y:
        values = [value for value in text_column(sample, index).to_pylist() if value]
        if values and all(re.fullmatch(r"-?\d{1,3},\d{3}", value) for value in values):
            raise InputError(
                f"in {values[0]!r}, in column {sample.column_names[index]!r}, the comma may set "
                "off thousands or decimals. Save the file without thousands separators"
            )
