"""Which columns are named like a position."""

import re
import unicodedata
from enum import IntEnum
from typing import NamedTuple

_LAT = "lat|latitude|lattitude|latitud|latitudine|breite|breitengrad|breedtegraad"
_LON = "lon|lng|long|longitude|longtitude|longitud|longitudine|lae?nge|lae?ngengrad|lengtegraad"
_NORTHING = "northings?|hochwert|nordwert|north|nord|norte"
_EASTING = "eastings?|rechtswert|ostwert|east|ost|este?"
_WHOLE_POSITION = re.compile(
    "wkt|geom|geometry|geometrie|geometria|location|position|posicion|point|shape|geopoint|geog"
    "|coords?|coordinates|coordonnees|coordenadas|koordinaten|standort|ubicacion|gps|latlo?ng?"
)
# Words that tell how a position is written, rather than which position it is.
_NOTATION = re.compile(
    r"(wgs|etrs|nad|epsg|osgb)\d*|decimal|dezimal|decimales?|deg|degrees?|degres?|grad|grados|dd"
    r"|dms|geo|geogra(f|ph)\w*|coord\w*|koord\w*|utm|in|the|m|n|e|north|east|metres|meters|ft"
    r"|s|w|south|west|rad|radians"
)
# Words of a column that describes a coordinate, but is none.
_ABOUT = re.compile(r"err|error|acc|accuracy|std|stddev|sd|sigma|uncertainty|dir|hemi|hemisphere")
_MOST_PARTNERS = 20


class Style(IntEnum):
    """In order of preference."""

    DEGREES = 0
    ONE_COLUMN = 1
    XY = 2
    EASTING = 3


class Candidate(NamedTuple):
    style: Style
    subject: str  # "pickup" for pickup_latitude; empty for a bare name
    y: int
    x: int


def words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name[:200]).encode("ascii", "ignore").decode()
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).lower()
    spaced = re.sub(r"(wgs|etrs|nad|epsg|osgb)[\W_]*(\d+)", r" \1\2 ", spaced)
    return re.findall(r"(?:wgs|etrs|nad|epsg|osgb)\d+|[a-z]+|\d+", spaced)


def named_pairs(names: list[str]) -> list[Candidate]:
    """Pairs of columns whose names differ only in the axis; those with the plainest names first."""
    split = [words(name) for name in names]
    found: list[tuple[int, bool, Candidate]] = []
    for style, y_words, x_words in [
        (Style.DEGREES, _LAT, _LON),
        (Style.XY, "y", "x"),
        (Style.EASTING, _NORTHING, _EASTING),
    ]:
        xs: dict[str, list[tuple[int, tuple[str, ...]]]] = {}
        for index, rest in _mentions(split, x_words, style):
            xs.setdefault(_subject(rest), []).append((index, rest))
        for y, rest in _mentions(split, y_words, style):
            partners = [
                (other != rest, _unlikeness(names[y], names[x]), x)
                for x, other in xs.get(_subject(rest), [])[:_MOST_PARTNERS]
                if x != y
            ]
            if partners:
                # hdbgeo's own CSV files have the true position under exactly "lat".
                pair = Candidate(style, _subject(rest), y, min(partners)[-1])
                found.append((len(rest), names[y] != "lat", pair))
    return [candidate for *_, candidate in sorted(found)]


def _unlikeness(one: str, other: str) -> tuple[int, bool]:
    """So that latitude goes with longitude rather than long, and lat with lon rather than LON."""
    return abs(len(one) - len(other)), one.islower() != other.islower()


def _mentions(split: list[list[str]], axis: str, style: Style) -> list[tuple[int, tuple[str, ...]]]:
    """The columns that name this axis, each with the rest of its name."""
    longest_first = "|".join(sorted(axis.split("|"), key=len, reverse=True))
    glued = rf"(?:{longest_first})(\w*)|(\w+?)(?:{longest_first})"
    if style != Style.DEGREES:  # "x" and "est" are in too many words
        glued = rf"(?:{longest_first})(coord\w*|)|(coord|utm|pos|gps)(?:{longest_first})"
    mentions = []
    for index, name in enumerate(split):
        matches = [
            (at, match) for at, word in enumerate(name) if (match := re.fullmatch(glued, word))
        ]
        if matches and not any(map(_ABOUT.fullmatch, name)):
            at, match = min(matches, key=lambda found: len(found[1][1] or found[1][2] or ""))
            rest = *name[:at], match[1] or match[2], *name[at + 1 :]
            mentions.append((index, tuple(filter(None, rest))))
    return mentions


def _subject(rest: tuple[str, ...] | list[str]) -> str:
    return " ".join(word for word in rest if not _NOTATION.fullmatch(word))


def one_column_subject(name: str) -> str | None:
    """The subject of a name such as pickup_location; None if it does not suggest a position."""
    split = words(name)
    rest = [
        word for word in split if not re.fullmatch(f"{_WHOLE_POSITION.pattern}|{_LAT}|{_LON}", word)
    ]
    named = any(map(_WHOLE_POSITION.fullmatch, split)) or longitude_first(name) is not None
    return _subject(rest) if named else None


def longitude_first(name: str) -> bool | None:
    """The order that a name such as lon_lat states, if it states one."""
    squashed = "".join(words(name))
    if re.search(f"({_LON})({_LAT})", squashed):
        return True
    return False if re.search(f"({_LAT})({_LON})", squashed) else None


def sign_of_o(name: str) -> int | None:
    """An O after a longitude is Ost in German, but oeste or ovest in Spanish and Italian."""
    split = " ".join(words(name))
    if re.search(r"lae?nge|lengte", split):
        return 1
    return -1 if re.search(r"longitud(ine)?\b", split) else None
