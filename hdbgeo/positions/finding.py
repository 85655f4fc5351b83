"""Chooses the columns that hold each row's position."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hdbgeo.errors import InputError
from hdbgeo.positions.angles import angles_along
from hdbgeo.positions.geometries import is_geometry
from hdbgeo.positions.names import Style, named_pairs, one_column_subject, parts_of, words
from hdbgeo.positions.pairs import is_pair
from hdbgeo.positions.recipe import Axis
from hdbgeo.positions.systems import is_projected
from hdbgeo.tables.columns import Column, Kind, columns_of
from hdbgeo.tables.lookup import column_at, find_column, listing, sample, with_nested
from hdbgeo.tables.numbers import parse_numbers


class Candidate(NamedTuple):
    """Columns that may hold a position."""

    style: Style
    subject: str  # "pickup" for pickup_latitude; empty for a bare name
    lat: Axis
    lon: Axis


class Survey(NamedTuple):
    columns: list[Column]  # the table's own; and if need be, samples of those nested in them
    candidates: list[Candidate]  # the likeliest first


def holds_position(name: str, text: str) -> bool:
    """Whether this cell is a whole position."""
    is_named_so = one_column_subject(name) is not None
    return is_geometry(text, is_named_so) or is_pair(text, is_named_so)


def survey(table: pa.Table) -> Survey:
    """Nested values are looked at only if no two of the table's own columns will do."""
    columns = columns_of(table)
    pairs = _pairs(columns)
    if not any(pair.style == Style.DEGREES for pair in pairs):
        columns = [nested for column in columns for nested in with_nested(column)]
        pairs = _pairs(columns)
    has_bare_pair = any(pair.style == Style.DEGREES and not pair.subject for pair in pairs)
    singles = [
        single
        for column in (columns if table.num_rows or not pairs else [])
        if not has_bare_pair or one_column_subject(column.name) == ""
        if (single := _single(column))
    ]
    return Survey(columns, sorted(pairs + singles, key=lambda candidate: candidate.style))


def _pairs(columns: list[Column]) -> list[Candidate]:
    names = [column.name for column in columns]
    found, parts = [], set[int]()
    for pair in named_pairs(names):
        axes = [[pair.y], [pair.x]]
        if pair.style == Style.DEGREES and all(_is_whole(columns[axis[0]]) for axis in axes):
            axes = [axis + parts_of(names, axis[0]) for axis in axes]
            if len(axes[0]) != len(axes[1]):
                axes = [axis[:1] for axis in axes]
        parts.update(axes[0][1:] + axes[1][1:])
        lat, lon = (Axis(tuple(names[index] for index in axis)) for axis in axes)
        found.append((pair.y, Candidate(pair.style, pair.subject, lat, lon)))
    return [candidate for index, candidate in found if index not in parts]


def _is_whole(column: Column) -> bool:
    cells = [text.removesuffix(".0").lstrip("+-") for text in sample(column, 20)]
    return bool(cells) and all(map(str.isdigit, cells))


def _single(column: Column) -> Candidate | None:
    kind, subject = column.field.type, one_column_subject(column.name)
    if pa.types.is_primitive(kind):
        return None
    if "binary" in str(kind):
        is_position = subject is not None
    else:
        values = sample(column, 5)
        is_position = any(holds_position(column.name, value) for value in values)
        is_position |= subject is not None and not len(column.values)
    axis = Axis((column.name,))
    subject = column.name if subject is None else subject
    return Candidate(Style.ONE_COLUMN, subject, axis, axis) if is_position else None


def named(table: pa.Table, found: Survey, lat: str, lon: str, option: str = "--") -> Candidate:
    """The columns that the user has named. A list, such as deg,min, gives an angle's parts."""

    def axis(name: str, option: str) -> Axis:
        parts = [name] if column_at(table, name) else name.split(",")[:3]
        return Axis(tuple(find_column(table, part, option).name for part in parts))

    y, x = axis(lat, option + "lat"), axis(lon, option + "lon")
    for known in found.candidates:  # whole degrees bring their minutes along
        if (known.lat.columns[:1], known.lon.columns[:1]) == (y.columns, x.columns):
            y, x = known.lat, known.lon
    return Candidate(Style.ONE_COLUMN if x == y else Style.DEGREES, "", y, x)


def choose(table: pa.Table, found: Survey, crs: str | None) -> Candidate:
    candidates = eligible(found, crs)
    if not candidates:
        raise InputError(
            f"no column is named like a position. {listing(table)}. Name two with --lat and "
            "--lon, or give their positions if there is no header: --lat 1 --lon 2"
            + ". --separator says what parts the cells"
            * ([column.kind for column in columns_of(table)] == [Kind.CELL])
        )
    rivals = by_subject(candidates)
    if "" not in rivals and len(rivals) > 1:
        order = {column.name: index for index, column in enumerate(found.columns)}
        firsts = sorted((r[0] for r in rivals.values()), key=lambda c: order[c.lat.columns[0]])
        choices = (f"  --lat {c.lat.option} --lon {c.lon.option}" for c in firsts[:20])
        raise InputError("it has several positions. Choose one:\n" + "\n".join(choices))
    subject = "" if "" in rivals else candidates[0].subject
    chosen = best_notation(found, [c for c in candidates if c.subject == subject], crs)
    _refuse_degrees_alone(found, chosen)
    return chosen


def _refuse_degrees_alone(found: Survey, chosen: Candidate) -> None:
    """Whole degrees that are each followed by more of their axis may lack their minutes."""
    names = [column.name for column in found.columns]
    if len(chosen.lat.columns) > 1 or any("max" in words(name) for name in names):
        return
    y, x = (names.index(axis.columns[0]) for axis in (chosen.lat, chosen.lon))
    after = (tuple(names[y + 1 : y + 2]), tuple(names[x + 1 : x + 2]))
    if any((c.lat.columns, c.lon.columns) == after for c in found.candidates) and all(
        _is_whole(found.columns[index]) for index in (y, x)
    ):
        lat, lon = Axis(tuple(names[y : y + 2])), Axis(tuple(names[x : x + 2]))
        raise InputError(
            f"{names[y]!r} and {names[x]!r} hold whole numbers. If the next columns hold their "
            f"minutes, pass --lat {lat.option} --lon {lon.option}; "
            f"if not, --lat {chosen.lat.option} --lon {chosen.lon.option}"
        )


def eligible(found: Survey, crs: str | None) -> list[Candidate]:
    planar = [candidate for candidate in found.candidates if candidate.style >= Style.XY]
    return planar if planar and crs and is_projected(crs) else found.candidates


def by_subject(candidates: list[Candidate]) -> dict[str, list[Candidate]]:
    """The different positions among these, each in all of its notations."""
    best, rivals = candidates[0].style, dict[str, list[Candidate]]()
    for candidate in candidates:
        is_alike = (candidate.style >= Style.XY) == (best >= Style.XY)
        if is_alike and (candidate.subject or candidate.style == best):
            rivals.setdefault(candidate.subject, []).append(candidate)
    # A GeoJSON point under a key is also a pair under its own key "coordinates".
    wholes = {c.lat.columns[0] + ".coordinates" for c in candidates if c.style == Style.ONE_COLUMN}
    return {key: same for key, same in rivals.items() if same[0].lat.columns[0] not in wholes}


def best_notation(found: Survey, notations: list[Candidate], crs: str | None) -> Candidate:
    """One position may be given in several notations, not all of them intact."""
    columns = {column.name: column for column in found.columns}

    def holds_degrees(axis: Axis, letters: str, most: int) -> bool:
        cells = pa.array(sample(columns[axis.columns[0]]), pa.string())
        angles = angles_along(letters, "", letters[0])
        fits = np.abs(parse_numbers(cells, Kind.CELL, None, angles)[0]) <= most
        return bool(2 * fits.sum() > len(fits))

    for candidate in notations if len(notations) > 1 and not crs else []:
        if candidate.style == Style.ONE_COLUMN or (
            holds_degrees(candidate.lat, "NS", 90) and holds_degrees(candidate.lon, "EW", 180)
        ):
            return candidate
    return notations[0]
