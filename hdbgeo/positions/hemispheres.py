"""Hemispheres that stand apart from their numbers: in a column of their own, or in a name."""

import re
import shlex
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Floats
from hdbgeo.errors import InputError
from hdbgeo.positions.angles import east_or_west
from hdbgeo.positions.names import axis_of, subject_of, words
from hdbgeo.positions.recipe import HEMISPHERES, Axis
from hdbgeo.tables.columns import Column, whole
from hdbgeo.tables.lookup import find_column, sample
from hdbgeo.tables.text import text_of

AXES = "NS", "EW"
_SPELLINGS = {
    "N": "n|north|nord|norte|noord",
    "S": "s|south|sud|süd|sur|sul|zuid",
    "E": "e|east|est|este|ost|oost|leste",
    "W": "w|west|ouest|oeste|ovest",
    "O": "o",
}
_HEMISPHERE_WORD = re.compile("hemi|hemisphere|hem|ns|sn|ew|we|northsouth|eastwest")
_SIGN_WORD = re.compile("ref|dir|direction|hemi|hemisphere|hem")
_DIRECTION_WORD = re.compile("dir|direction|ref|indicator|ind|h|sign")


def stated_hemispheres(table: pa.Table, axes: list[Axis], stated: str) -> list[Axis]:
    if stated.lower() == "signed":
        return axes
    if "," not in stated:
        return [a._replace(hemisphere=h) for a, h in zip(axes, stated.upper(), strict=True)]
    names = (find_column(table, name, "--hemisphere").name for name in stated.split(",", 1))
    return [a._replace(hemisphere_column=name) for a, name in zip(axes, names, strict=True)]


def find_hemispheres(columns: list[Column], axes: list[Axis]) -> list[Axis]:
    """A column of E and W may also be a bus's direction, so something must tie it to the axis."""
    index = {column.name: number for number, column in enumerate(columns)}
    if not all(name in index for axis in axes for name in axis.columns):
        return axes
    holders = [(column, _letters_in(column)) for column in columns if _may_hold_letters(column)]
    tied: list[str | None] = []
    loose: list[list[str]] = []
    for axis, letters in zip(axes, AXES, strict=True):
        last = index[axis.columns[-1]]
        fitting = [c.name for c, found in holders if _fits(c.name, found, letters)]
        fitting.sort(key=lambda name: abs(index[name] - last - 0.1))  # the next column first
        tied.append(next((n for n in fitting if _is_tied(n, axis.columns[0], letters)), None))
        if not tied[-1] and not _has_minus([columns[last]]):
            _refuse_foreign_words([column for column, found in holders if not found], axis, letters)
        loose.append([n for n in fitting if n == tied[-1] or not _mentions_axis(n, letters)])

    if not any(tied) and all(loose):  # one of each: the pair speaks for itself, if it stands close
        tied = [fitting[0] for fitting in loose]
        block = sorted(index[n] for n in (*axes[0].columns, *axes[1].columns, *tied) if n)
        if block[-1] - block[0] >= len(block) + 1:
            if _has_minus(columns[index[a.columns[0]]] for a in axes):
                return axes
            raise _doubt(f"columns {tied[0]!r} and {tied[1]!r} may hold", f"{tied[0]},{tied[1]}")
    elif any(tied):  # the other axis's column may have a nondescript name
        tied = [
            name or next((n for n in fitting if index[n] == index[axis.columns[-1]] + 1), None)
            for name, fitting, axis in zip(tied, loose, axes, strict=True)
        ]
    named = _in_names(axes[0].columns[0], axes[1].columns[0])
    return [
        axis._replace(hemisphere_column=name, hemisphere=None if name else letter)
        for axis, name, letter in zip(axes, tied, named, strict=True)
    ]


def _refuse_foreign_words(columns: list[Column], axis: Axis, letters: str) -> None:
    for column in columns:
        is_named_so = any(map(_SIGN_WORD.fullmatch, words(column.name)))
        if is_named_so and _is_tied(column.name, axis.columns[0], letters):
            for text in sample(column, 1):
                raise InputError(
                    f"column {column.name!r} seems to hold a hemisphere, but {text[:20]!r} is none "
                    "of N, S, E and W. Say it with --hemisphere: NE, NW, SE, SW or signed"
                )


def _may_hold_letters(column: Column) -> bool:
    kind = column.field.type
    if not (pa.types.is_dictionary(kind) or "string" in str(kind)):
        return False
    first = column.values.slice(0, 1).to_pylist()
    return not (first and first[0] and re.search("[1-9].", str(first[0])))


def _letters_in(column: Column) -> set[str]:
    """What most of its values spell, such as {"N", "S"} or {"NW"}; else nothing."""
    found = [_letter(text) for text in sample(column, 50)]
    return set(found) - {""} if found.count("") * 2 < len(found) else set()


def _letter(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip().removesuffix(".").lower()
    if re.fullmatch("[ns][ew]", text):
        return text.upper()
    return next((k for k, spelled in _SPELLINGS.items() if re.fullmatch(spelled, text)), "")


def _fits(name: str, found: set[str], letters: str) -> bool:
    if found and all(len(value) == 2 for value in found):  # or else the quarter of a town
        return any(map(_HEMISPHERE_WORD.fullmatch, words(name)))
    return bool(found) and found <= {*letters, "O" if letters == "EW" else "N"}


def _mentions_axis(name: str, letters: str) -> bool:
    split = words(name)
    spellings = [*split, *map("".join, pairwise(split))]  # N/S is two words
    return axis_of(name) == letters or any(map(_HEMISPHERE_WORD.fullmatch, spellings))


def _is_tied(name: str, coordinate: str, letters: str) -> bool:
    """Whether it is named for this axis, and not for another position."""
    if not _mentions_axis(name, letters):
        return False
    split = words(name)
    rest = [
        w for w in split if not _HEMISPHERE_WORD.fullmatch(w) and not _DIRECTION_WORD.fullmatch(w)
    ]
    return subject_of(" ".join(rest)) in ("", subject_of(coordinate))


def _has_minus(columns: Iterable[Column]) -> bool:
    return any(text.startswith("-") for column in columns for text in sample(column))


def _in_names(lat: str, lon: str) -> list[str | None]:
    """As in "Long (W)". A word that both names have is about something else, such as the start."""
    found: list[str | None] = []
    for name, other, letters in (lat, lon, "NS"), (lon, lat, "EW"):
        own = set(words(name)) - set(words(other))
        said = [letter for letter in letters if own & {letter.lower(), HEMISPHERES[letter]}]
        found.append(letters[1] if said == [letters[1]] else None)
    return found


def _doubt(evidence: str, option: str) -> InputError:
    return InputError(
        f"{evidence} the hemispheres. If so, pass --hemisphere {shlex.quote(option)}; "
        "if the numbers are right as they stand, --hemisphere signed"
    )


def signed(table: pa.Table, values: Floats, axis: Axis, letters: str, stated: bool) -> Floats:
    """NaN where a row's hemisphere is missing. A minus always stays."""
    if axis.hemisphere == letters[1]:
        if not stated and 10 * min((values < 0).sum(), (values > 0).sum()) > len(values):
            name = axis.columns[0]
            raise _doubt(
                f"{name!r} has both signs, but its name may give one of",
                f"N{letters[1]}".replace("NS", "SE"),
            )
        return -np.abs(values)
    if axis.hemisphere_column is None:
        return values
    column = find_column(table, axis.hemisphere_column, "--hemisphere")
    coded = whole(pc.dictionary_encode(text_of(column).fill_null("")))
    found = [_letter(text) for text in coded.dictionary.to_pylist()]
    signs = {letters[0]: 1, letters[1]: -1}
    if letters == "EW" and "O" in found:
        signs["O"] = east_or_west(f"{axis.columns[0]} {column.name}", set(found))
    sign = np.array([next((signs[k] for k in spelled if k in signs), np.nan) for spelled in found])
    return np.where(values < 0, values, values * sign[coded.indices.to_numpy()])
