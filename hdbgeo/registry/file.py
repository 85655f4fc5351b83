"""The registry as a GeoJSON file: one stop a line, oldest first."""

import contextlib
import fcntl
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from hdbgeo.errors import InputError
from hdbgeo.positions.systems import system_key
from hdbgeo.tables.columns import free_name

VERSION = 1
_MEMBER = "hdbgeo_registry"
# Most GIS programs drop a collection's own members when they save, so the first stop has a copy.
_COPY = "hdbgeo_state"
_NULL = Raw(b"null")

StopId = int | str


class State(Struct):
    version: int = VERSION
    next_id: int = 1
    runs: list[str] = []  # a digest of each run's clusters; run n is runs[n - 1]


class Record(Struct):
    """The properties that hdbgeo keeps."""

    stop_id: StopId | None = None
    group: str | int | float | None = None
    runs_seen: int | None = None
    total_count: int | None = None
    radius_m: float | None = None
    first_seen: str | None = None
    last_seen: str | None = None
    last_run: int | None = None
    last_cluster: int | None = None
    merged_into: StopId | None = None
    split_from: StopId | None = None
    pinned: bool | None = None


class Stop(Struct):
    lon: float
    lat: float
    record: Record
    height: list[float] = []
    properties: dict[str, Raw] = {}  # people's own, exactly as written
    members: dict[str, Raw] = {}


class Registry(Struct):
    state: State = msgspec.field(default_factory=State)
    stops: list[Stop] = []
    members: dict[str, Raw] = {}


class _Point(Struct):
    type: Literal["Point"]
    coordinates: list[float]


@contextlib.contextmanager
def locked(path: str, on_wait: Callable[[], None]) -> Iterator[None]:
    """Keeps other jobs out. The lock is on the folder, because the file gets replaced."""
    folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def read_registry(path: str) -> Registry:
    try:
        text = Path(path).read_bytes().decode("utf-8-sig")
        return _parse(text)
    except FileNotFoundError:
        return Registry()
    except (OSError, ValueError, LookupError, RecursionError, msgspec.DecodeError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} cannot be used as a registry, and is left as it is: {reason}"
        ) from None


def _parse(text: str) -> Registry:
    if not text:
        raise ValueError("it is empty. If it is meant to be new, delete it")
    members = msgspec.json.decode(text, type=dict[str, Raw])
    if msgspec.json.decode(members.pop("type")) != "FeatureCollection":
        raise ValueError("it is not a FeatureCollection")
    states = [_state(members.pop(_MEMBER))] if _MEMBER in members else []
    members.pop("bbox", None)
    if (crs := members.pop("crs", None)) is not None:
        system = msgspec.json.decode(crs, type=dict[str, Any] | None)
        if system and system_key(dict(system["properties"])["name"]):
            raise ValueError("its coordinates are not in WGS 84 (EPSG:4326)")

    stops = []
    for number, feature in enumerate(
        msgspec.json.decode(members.pop("features"), type=list[dict[str, Raw]]), 1
    ):
        try:
            stops.append(_stop(feature, states))
        except (ValueError, KeyError, msgspec.DecodeError) as error:
            raise ValueError(f"feature {number}: {error}") from None
    seen = set()
    for stop_id in (str(stop.record.stop_id) for stop in stops if stop.record.stop_id is not None):
        if stop_id in seen:
            raise ValueError(f"two stops have the stop_id {stop_id!r}")
        seen.add(stop_id)
    state = max(states, key=lambda state: (len(state.runs), state.next_id), default=State())
    return Registry(state, stops, members)


def _state(text: Raw | str) -> State:
    version = msgspec.json.decode(text, type=dict[str, Any])["version"]
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"it has format version {version}, from a newer hdbgeo. Upgrade hdbgeo")
    return msgspec.json.decode(text, type=State)


_decode_point = msgspec.json.Decoder(_Point).decode
_decode_properties = msgspec.json.Decoder(dict[str, Raw] | None).decode
# Not strict: a column of integers with gaps comes back from other programs as floats.
_decode_record = msgspec.json.Decoder(Record, strict=False).decode


def _stop(feature: dict[str, Raw], states: list[State]) -> Stop:
    lon, lat, *height = _decode_point(feature.pop("geometry")).coordinates
    if abs(lon) > 180 or abs(lat) > 90:
        raise ValueError(f"{lon}, {lat} is not a longitude and latitude")
    properties = _decode_properties(feature.pop("properties", b"null")) or {}
    if "outlier_score" in properties:
        raise ValueError("it is a labeled point, not a stop")
    if _COPY in properties and (
        copy := msgspec.json.decode(properties.pop(_COPY), type=str | None)
    ):
        states.append(_state(copy.partition(" ")[2]))
    if properties.get("last_run", _NULL) == _NULL:
        properties = _adopt(properties, feature.get("id", _NULL))
    kept = {key: properties.pop(key) for key in Record.__struct_fields__ if key in properties}
    record = _decode_record(msgspec.json.encode(kept))
    record.stop_id = None if record.stop_id == "" else record.stop_id
    if min(record.runs_seen or 0, record.total_count or 0, record.radius_m or 0) < 0:
        raise ValueError("a count or a radius is negative")
    members = {key: value for key, value in feature.items() if key not in ("type", "bbox")}
    return Stop(lon, lat, record, height, properties, members)


def _adopt(properties: dict[str, Raw], feature_id: Raw) -> dict[str, Raw]:
    """Of a stop that people entered: find its id, and move what has one of our names aside."""
    ours = set(Record.__struct_fields__) - {"stop_id", "pinned"}
    adopted = {}
    for key, value in properties.items():
        if key.lower() == "stop_id" and "stop_id" not in properties:
            key = "stop_id"
        elif key in ours and value != _NULL:
            key = free_name(key, properties.__contains__)
        adopted[key] = value
    if "stop_id" not in adopted and bytes(feature_id).startswith(b'"'):  # a number is only a row's
        adopted["stop_id"] = feature_id
    return adopted


def registry_bytes(registry: Registry) -> bytes:
    # The prefix keeps GDAL from taking the text for JSON and rewriting it.
    copy = {_COPY: "keep " + msgspec.json.encode(registry.state).decode()}
    head = {"type": "FeatureCollection", _MEMBER: registry.state, **registry.members}
    lines: list[bytes] = []
    for stop in registry.stops:
        record = {k: v for k, v in msgspec.structs.asdict(stop.record).items() if v is not None}
        record |= stop.properties | ({} if lines else copy)
        feature = {
            "type": "Feature",
            **stop.members,
            "properties": record,
            "geometry": {"type": "Point", "coordinates": [stop.lon, stop.lat, *stop.height]},
        }
        lines.append(_one_line(feature))
    return _one_line(head)[:-1] + b',"features":[\n' + b",\n".join(lines) + b"\n]}\n"


def _one_line(value: object) -> bytes:
    return msgspec.json.encode(value).replace(b"\n", b"").replace(b"\r", b"")
