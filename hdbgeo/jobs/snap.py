"""`hdbgeo snap`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.api.clustering import STRAGGLER_PROBABILITY
from hdbgeo.api.functions import snap as nearest
from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, kind_of, whole
from hdbgeo.formats.read.numbers import read_numbers
from hdbgeo.formats.read.points import Points, read_points
from hdbgeo.formats.read.records import ReadOptions
from hdbgeo.formats.tables import text_column
from hdbgeo.formats.typed import native_type, to_type
from hdbgeo.jobs.files import load_rows, save, tell_written
from hdbgeo.jobs.request import Job, Target
from hdbgeo.native.kernel import Array
from hdbgeo.native.progress import announce
from hdbgeo.rows import points_layer, take_or_null
from hdbgeo.wording import counted, describe

_TELLING = ("cluster", "probability", "stop_id", "merged_into", "location_type", "stop_lat")


def snap(job: Job, to: str, max_distance: str | None, target: Target) -> None:
    job.staging.check((*job.inputs, to), [target.path])
    announce("reading")
    lat, lon, ids = _read_targets(job, to)
    points, cloud, _ = load_rows(job)
    announce("snapping")
    found, metres = nearest(*cloud.keys, lat, lon, max_distance=max_distance)
    columns = {name: take_or_null(values, found) for name, values in ids.items()}
    columns["snap_distance_m"] = pa.array(metres, from_pandas=True)
    columns["snap_lat"], columns["snap_lon"] = (
        take_or_null(pa.array(v), found) for v in (lat, lon)
    )
    announce("writing")
    save(job, points_layer("snapped", points, columns), target)
    job.staging.commit()
    metres = metres[found >= 0]
    job.report.say(f"snapped {len(metres):,} of {counted(cloud.rows, 'point')}")
    if len(metres):
        median, most = describe(float(np.median(metres))), describe(metres.max())
        job.report.say(f"half of them within {median} of their stop, all within {most}")
    tell_written(job, [target.path])


def _read_targets(job: Job, path: str) -> tuple[Array, Array, dict[str, pa.Array]]:
    """The places that attract a request, and what they are called."""
    # Rows without a position were reported when the file was made.
    points = read_points((path,), ReadOptions(only=_TELLING), lambda _: None)
    table = points.table
    names = [name for name in ("cluster", "stop_id") if name in table.column_names]
    if not table.num_rows:
        job.report.warn(f"{path} holds no stops")
        return (
            points.lat,
            points.lon,
            {name: pa.array([], pa.int64()) for name in names or ["cluster"]},
        )
    if not names:
        raise InputError(
            f"{path} has no column 'cluster' or 'stop_id'. --to takes labeled points, centroids, "
            "a registry or a GTFS stops.txt"
        )
    if _is_labeled(points) and table.column_names.index(names[-1]) < table.column_names.index(
        "cluster"
    ):
        names.pop()  # the rides' own column, not the registry's
    ids, attracts = {name: _ids(table, name) for name in names}, _attracts(points)
    nameless = attracts & np.all([np.asarray(values.is_null()) for values in ids.values()], axis=0)
    if nameless.any():
        job.report.warn(
            f"{path} has {counted(nameless.sum(), 'stop')} without an id, left out here"
        )
    attracts &= ~nameless
    return (
        points.lat[attracts],
        points.lon[attracts],
        {name: ids[name].filter(attracts) for name in ids},
    )


def _is_labeled(points: Points) -> bool:
    return {"cluster", "probability"} <= set(points.table.column_names)


def _attracts(points: Points) -> Array:
    table, attracts = points.table, ~np.isnan(points.lat)
    index = {name: number for number, name in enumerate(table.column_names)}
    if _is_labeled(points):
        attracts &= read_numbers(table, index["probability"])[0] >= STRAGGLER_PROBABILITY
    elif "merged_into" in index:
        attracts &= np.asarray(pc.equal(text_column(table, index["merged_into"]).fill_null(""), ""))
    elif "location_type" in index:  # in GTFS, vehicles halt at type 0 only
        attracts &= ~(read_numbers(table, index["location_type"])[0] > 0)
    return attracts


def _ids(table: pa.Table, name: str) -> pa.Array:
    index = table.column_names.index(name)
    column, kind = table.column(index), kind_of(table.field(index))
    wanted = native_type(column, kind)
    is_gtfs = kind == Kind.CELL and "stop_lat" in table.column_names  # whose ids are text
    return to_type(
        whole(column), kind, wanted if pa.types.is_integer(wanted) and not is_gtfs else pa.string()
    )
