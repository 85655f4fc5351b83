"""Finds the columns that hold each row's time, vehicle and speed."""

import re

import pyarrow as pa

from hdbgeo.positions.names import words
from hdbgeo.positions.sides import END, START, side_of, without_side
from hdbgeo.tables.columns import Column, columns_of
from hdbgeo.tables.lookup import column_at, find_column, with_nested
from hdbgeo.times.columns import TimeSource, describe

_TIME = re.compile(
    r"\w*(time|date|stamp)s?|time\w+|ts|t|dt|when|at|epoch|utc|unix|day|fecha\w*|hora\w*|heure"
    r"|\w*zeit\w*|datum|data|czas|tijd|dia|jour|horodat\w+"
)
_NO_MOMENT = re.compile(
    "duration|travel|wait|waiting|dwell|idle|zone|birth|expiry|scheduled|planned|of|delta|diff"
)
_PLAIN_TIME = re.compile("time|timestamp|datetime|date|ts|t|when|utc|gps|fix|recorded|at|stamp")
_ID = "(?: ?(?:id|ids|no|nr|num|number|ref|code|name|label|key|identifier))*"
# From the surest on.
_VEHICLES = (
    "vehicle|veh|vehiculo|vehicule|fahrzeug|bus|taxi|cab|medallion|car|truck|van|tram|train|vessel",
    "bike|scooter|mmsi|imei|device|tracker|unit|asset|vin|(?:licen[cs]e )?plate|placa|patente",
    "individual(?: local)?|animal|tag(?: local)?|user|uid|person|driver|courier",
)
_TRACKS = "track|trajectory|traj|trip|journey|run|object|entity|session", "id"
_SPEED = re.compile(
    r"(gps |ground |vehicle )?(speed|spd|velocity|velocidad\w*|vitesse|geschwindigkeit|sog)"
    r"( ?(k|km|kmh|kph|kmph|mph|ms|mps|m|s|h|kn|kts?|knots|per|hour|over ground))*"
)


def leaves(table: pa.Table) -> list[Column]:
    """The columns, and samples of those nested in them."""
    return [nested for column in columns_of(table) for nested in with_nested(column)]


def find_time(
    table: pa.Table, columns: list[Column], named: str | None, side: int | None, option: str
) -> TimeSource | None:
    """`side` is that of the position. Only a trip's end needs a name that says so."""
    if named:
        parts = [named] if column_at(table, named) else named.split(",", 1)
        return TimeSource(*(find_column(table, part, option) for part in parts))
    sides = [END] if option == "--end-time" else list(dict.fromkeys([side, None, START, END]))
    fitting = [column for column in columns if _is_named_like_time(column)]
    for wanted in sides:
        ranked = sorted((c for c in fitting if side_of(c.name) == wanted), key=_unusual_words)
        first = {describe(column): column.name for column in reversed(ranked[:12])}
        if (
            "count" in first
            and "date" not in first
            and _unusual_words(find_column(table, first["count"], option))
        ):
            del first["count"]  # such as trip_time, which is a duration
        clock = first.get("clock") or first.get("count")
        names = [first["moment"]] if "moment" in first else filter(None, [first.get("date"), clock])
        if parts_found := [find_column(table, name, option) for name in names]:
            return TimeSource(*parts_found)
    return None


def _is_named_like_time(column: Column) -> bool:
    split, kind = words(column.name), column.field.type
    is_typed = pa.types.is_timestamp(kind) or pa.types.is_date(kind)
    return (is_typed or any(map(_TIME.fullmatch, split))) and not any(
        map(_NO_MOMENT.fullmatch, split)
    )


def _unusual_words(column: Column) -> int:
    """So that `time` comes before `server_time` and `created_at`."""
    return sum(
        not _PLAIN_TIME.fullmatch(word)
        for word in without_side(column.name.rpartition(".")[2]).split()
    )


def find_vehicle(table: pa.Table, columns: list[Column], named: str | None) -> Column | None:
    if named:
        return find_column(table, named, "--vehicle")
    return next(iter(_named_like(table, columns, _VEHICLES)), None)


def track_ids(table: pa.Table, columns: list[Column]) -> list[Column]:
    """Columns that may tell tracks apart where none names a vehicle."""
    return _named_like(table, columns, _TRACKS)


def _named_like(table: pa.Table, columns: list[Column], subjects: tuple[str, ...]) -> list[Column]:
    plain = [column for column in columns if not _is_nested(column, columns)]
    return [
        find_column(table, column.name, "--vehicle")
        for subject in subjects
        for column in plain
        if re.fullmatch(
            rf"(?:id |no )?(?:{subject}){_ID}",
            " ".join(words(".".join(column.name.split(".")[-2:]))),
        )
    ]


def _is_nested(column: Column, columns: list[Column]) -> bool:
    return any(other.name.startswith(column.name + ".") for other in columns[:200])


def find_speed(table: pa.Table, columns: list[Column], named: str | None) -> Column | None:
    names = (
        c.name for c in columns if _SPEED.fullmatch(" ".join(words(c.name.rpartition(".")[2])))
    )
    name = named or next(names, None)
    return find_column(table, name, "--speed") if name else None


def for_each_end(table: pa.Table, name: str, option: str, ends: int) -> list[Column | None]:
    """A column of start_ names tells of a trip's start, and its twin of end_ names of the end."""
    column = find_column(table, name, option)
    side = side_of(column.name)
    if ends == 1 or side is None:
        return [column] * ends
    twins = (
        other
        for other in columns_of(table)
        if side_of(other.name) == 1 - side and without_side(other.name) == without_side(column.name)
    )
    pair = [column, next(twins, None)]
    return pair if side == START else pair[::-1]
