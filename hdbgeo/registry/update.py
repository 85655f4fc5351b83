"""Enters one run's clusters into the registry."""

import hashlib
from typing import NamedTuple

import msgspec
import numpy as np

from hdbgeo.arrays import Floats, Int64s
from hdbgeo.core.sphere import to_degrees
from hdbgeo.registry.file import Record, Registry, Stop, StopId
from hdbgeo.registry.matching import Matches, Places, match, vectors_m

_OWN_STOP_RADIUS_M = 25.0  # vehicles halt some way from a surveyed pole
_FULL_EVIDENCE = 30  # more points than this make a run's centre no surer
_MEMORY_RUNS = 30  # so that a stop that really moves is followed
_MOST_PULL_M = 3.0


class Sighting(NamedTuple):
    """One run's clusters."""

    lat: Floats
    lon: Floats
    radius_m: Floats
    size: Int64s
    groups: list[str] | None
    date: str


class Entry(NamedTuple):
    ids: list[StopId | None]  # for each cluster
    names: list[str | None]
    new_stops: int
    changed: bool


def enter(registry: Registry, run: Sighting) -> Entry:
    """Update the registry, unless it has seen this very run before."""
    state, stops = registry.state, registry.stops
    known, has_nameless = len(stops), any(stop.record.stop_id is None for stop in stops)
    _give_ids(registry)
    columns = run.lat.round(7), run.lon.round(7), run.size
    digest = hashlib.sha256(msgspec.json.encode([[c.tolist() for c in columns], run.groups]))
    name = digest.hexdigest()[:12]
    is_new = name not in state.runs
    if is_new:
        state.runs.append(name)
    number = state.runs.index(name) + 1
    # The same run again gets the same ids, as far as no later run has seen those stops.
    settled = {
        cluster: index
        for index, stop in enumerate([] if is_new else stops)
        if (cluster := stop.record.last_cluster) is not None
        and stop.record.last_run == number
        and 0 <= cluster < len(run.lat)
    }
    found = match(*_places(run, stops), settled)
    if is_new:
        stop_of = _add_and_link(registry, run, found)
        _record(stops, stop_of, run, number)
    else:
        stop_of = np.where(found.stop_of >= 0, found.stop_of, found.best_stop)
    chosen = [stops[index] if index >= 0 else None for index in stop_of]
    return Entry(
        [stop and stop.record.stop_id for stop in chosen],
        [stop and _name(stop) for stop in chosen],
        len(stops) - known,
        is_new or has_nameless,
    )


def _places(run: Sighting, stops: list[Stop]) -> tuple[Places, Places]:
    codes = {group: code for code, group in enumerate(dict.fromkeys(run.groups or []))}
    groups = np.array([codes[group] for group in run.groups] if run.groups else [0] * len(run.lat))

    def describe(stop: Stop) -> tuple[float, ...]:
        seen = stop.record
        radius = _OWN_STOP_RADIUS_M if _is_pinned(seen) else seen.radius_m or 0
        size = (seen.total_count or 1) / seen.runs_seen if seen.runs_seen else np.inf
        group = -1 if seen.group is None or not codes else codes.get(str(seen.group), len(codes))
        return stop.lat, stop.lon, max(radius, seen.radius_m or 0), size, group

    known = np.array([describe(stop) for stop in stops]).reshape(-1, 5)
    return Places(run.lat, run.lon, run.radius_m, run.size, groups), Places(*known.T)


def _is_pinned(record: Record) -> bool:
    """A stop that people entered stays where they put it, unless they say otherwise."""
    return not record.runs_seen if record.pinned is None else record.pinned


def _give_ids(registry: Registry) -> None:
    """New ids are numbers above all earlier ones; as text if people's own ids are text."""
    records = [stop.record for stop in registry.stops]
    ids = [record.stop_id for record in records if record.stop_id is not None]
    numbers = [int(text) for text in map(str, ids) if text.isdecimal() and len(text) < 18]
    registry.state.next_id = max(registry.state.next_id, max(numbers, default=0) + 1)
    as_text = any(isinstance(stop_id, str) for stop_id in ids)
    for record in records:
        if record.stop_id is None:
            record.stop_id = str(registry.state.next_id) if as_text else registry.state.next_id
            registry.state.next_id += 1


def _add_and_link(registry: Registry, run: Sighting, found: Matches) -> Int64s:
    """Add a stop for each cluster without one, and note splits and merges. Returns their stops."""
    stops, stop_of = registry.stops, found.stop_of.copy()
    for cluster in np.flatnonzero(stop_of < 0):
        origin = found.best_stop[cluster]
        record = Record(split_from=stops[origin].record.stop_id if origin >= 0 else None)
        stop_of[cluster] = len(stops)
        stops.append(Stop(float(run.lon[cluster]), float(run.lat[cluster]), record))
    _give_ids(registry)
    for index in np.setdiff1d(np.flatnonzero(found.best_cluster >= 0), stop_of):
        if not _is_pinned(stops[index].record):
            stops[index].record.merged_into = stops[
                stop_of[found.best_cluster[index]]
            ].record.stop_id
    for index in found.stop_of[found.stop_of >= 0]:
        stops[index].record.pinned = _is_pinned(stops[index].record) or None
    return stop_of


def _record(stops: list[Stop], stop_of: Int64s, run: Sighting, number: int) -> None:
    """A position is a running mean, in which one run pulls by no more than a few metres."""
    seen = [stops[index] for index in stop_of]
    known = [
        (s.lat, s.lon, s.record.radius_m, s.record.runs_seen, s.record.total_count) for s in seen
    ]
    lat, lon, radius, runs, total = np.nan_to_num(np.array(known, float)).reshape(-1, 5).T
    evidence = np.minimum(run.size, _FULL_EVIDENCE)
    before = np.minimum(total / np.maximum(runs, 1), _FULL_EVIDENCE) * np.minimum(
        runs, _MEMORY_RUNS
    )
    share = evidence / (before + evidence)
    old = vectors_m(lat, lon)
    pull = vectors_m(run.lat, run.lon) - old
    pull *= (share * _MOST_PULL_M / np.maximum(np.linalg.norm(pull, axis=1), _MOST_PULL_M))[:, None]
    lat, lon = (angle.round(7).tolist() for angle in to_degrees(*(old + pull).T))
    # Stragglers can blow up one run's radius.
    today = np.where(runs > 0, np.minimum(run.radius_m, 2 * radius + _MOST_PULL_M), run.radius_m)
    radii = (radius + share * (today - radius)).round(1).tolist()

    for cluster, (stop, count) in enumerate(zip(seen, run.size.tolist(), strict=True)):
        record = stop.record
        if not record.pinned:
            stop.lat, stop.lon = lat[cluster], lon[cluster]
        record.group = run.groups[cluster] if run.groups else record.group
        record.radius_m, record.merged_into = radii[cluster], None
        record.runs_seen = (record.runs_seen or 0) + 1
        record.total_count = (record.total_count or 0) + count
        record.first_seen, record.last_seen = record.first_seen or run.date, run.date
        record.last_run, record.last_cluster = number, cluster


def _name(stop: Stop) -> str | None:
    for key in "stop_name", "name":
        if key in stop.properties and (name := msgspec.json.decode(stop.properties[key])):
            return str(name)
    return None
