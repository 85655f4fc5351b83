"""Gives one run's clusters their lasting ids."""

import datetime

import numpy as np

from hdbgeo.errors import ParameterError, Warn
from hdbgeo.formats.names import EXTENSIONS
from hdbgeo.formats.paths import is_stream
from hdbgeo.formats.staging import Staging
from hdbgeo.native.progress import announce
from hdbgeo.registry.file import locked, read_registry, registry_bytes
from hdbgeo.registry.update import Sighting, enter
from hdbgeo.stops.table import Centroids, Findings
from hdbgeo.tables.groups import group_names
from hdbgeo.wording import counted


def check_registry(path: str, warn: Warn) -> None:
    """A damaged registry is better found before the work than after."""
    if is_stream(path) or not path.lower().endswith(EXTENSIONS["geojson"]):
        raise ParameterError("--registry must be a file whose name ends in .geojson")
    registry = read_registry(path)
    if not registry.state.runs and any(stop.record.runs_seen for stop in registry.stops):
        warn(
            f"{path} has lost its hdbgeo_state. Earlier runs are not recognised, "
            "and the id of a deleted stop may be given out again"
        )


def register(path: str, found: Findings, staging: Staging, warn: Warn) -> Findings:
    """Adds the column `stop_id`. The file stays locked, and as it was, until `staging` commits."""
    centroids = found.centroids
    groups = None if found.groups is None else group_names(found.groups).to_pylist()
    announce("registry")
    staging.hold(locked(path, lambda: announce("waiting for the registry")))
    registry, today = read_registry(path), datetime.datetime.now(datetime.UTC).date().isoformat()
    places = centroids.lat, centroids.lon, centroids.radius_m, centroids.count
    entry = enter(registry, Sighting(*places, groups, today))
    if None in entry.ids:
        warn(
            f"this run was entered before, and its stop has since left {path} for "
            f"{counted(entry.ids.count(None), 'cluster')}, whose stop_id is now null"
        )
    if entry.changed:
        with staging.file(path, durable=True) as file:
            file.write(registry_bytes(registry))
    every_id = (stop.record.stop_id or 0 for stop in registry.stops)
    are_numbers = all(isinstance(stop_id, int) and abs(stop_id) < 2**63 for stop_id in every_id)
    ids = [value if are_numbers or value is None else str(value) for value in entry.ids]
    column = np.array(ids, np.int64 if are_numbers and None not in ids else object)
    counts = {"stops": len(registry.stops), "new_stops": entry.new_stops}
    return found._replace(
        centroids=Centroids(centroids, stop_id=column), names=entry.names, registry=counts
    )
