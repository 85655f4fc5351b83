"""The rows of a GTFS stops.txt."""

import math

import pyarrow as pa

from hdbgeo.errors import Warn
from hdbgeo.known.records import Listed
from hdbgeo.wording import counted

_REQUIRED = "stop_id", "stop_name", "stop_lat", "stop_lon"
_PARENT_TYPES = {"0": "1", "2": "1", "3": "1", "4": "0"}  # a station may have no parent


def feed_table(stops: list[Listed], warn: Warn) -> pa.Table:
    """Each row says what its cells say, as far as the format's rules allow."""
    rows = _with_sound_parents([_row(stop) for stop in stops], warn)
    names = dict.fromkeys([*(name for stop in stops for name in stop.cells), *_REQUIRED])
    if not {"stop_lat", "stop_lon"} & {name for stop in stops for name in stop.cells}:
        names = dict.fromkeys([*_REQUIRED, *names])
    return pa.table({n: pa.array([row.get(n, "") for row in rows], pa.string()) for n in names})


def _row(stop: Listed) -> dict[str, str]:
    row = {name: _one_line(text) for name, text in stop.cells.items()}
    row["stop_id"] = _one_line(stop.stop_id)
    if not (row.get("stop_name", "").strip() or stop.may_lack_position):
        row["stop_name"] = f"Stop {row['stop_id']}"
    for name, degrees in ("stop_lat", stop.lat), ("stop_lon", stop.lon):
        row[name] = _angle(degrees, row.get(name, ""))
    return row


def _one_line(text: str) -> str:
    """A value may hold no tab and no line break."""
    return " ".join(text.split()) if any(mark in text for mark in "\t\r\n") else text


def _angle(degrees: float, written: str) -> str:
    if math.isnan(degrees):
        return ""
    try:
        if abs(float(written) - degrees) < 1e-9:
            return written.strip()
    except ValueError:
        pass
    return f"{degrees:.7f}"


def _with_sound_parents(rows: list[dict[str, str]], warn: Warn) -> list[dict[str, str]]:
    """A stop can do without its parent. An entrance, a node or a boarding area cannot."""
    types = {row["stop_id"]: row.get("location_type", "").strip() or "0" for row in rows}
    kept, faulty = [], []
    for row in rows:
        kind, parent = types[row["stop_id"]], row.get("parent_station", "")
        needs_parent = kind in ("2", "3", "4")
        if (parent or needs_parent) and types.get(parent, "") != _PARENT_TYPES.get(kind):
            faulty.append(row["stop_id"])
            if not needs_parent:
                kept.append(row | {"parent_station": ""})
        else:
            kept.append(row)
    if faulty:
        warn(
            f"GTFS does not allow the parent_station of {counted(len(faulty), 'row')}, such as "
            f"{faulty[0]!r}. Stops are written without one; entrances and nodes are left out"
        )
    return kept
