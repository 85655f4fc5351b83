"""Data frames of any library as tables, and tables as frames of the caller's kind."""

from typing import Any

import narwhals as nw
import pyarrow as pa

from hdbgeo.errors import InputError, Warn
from hdbgeo.positions.geometries import from_shapes
from hdbgeo.positions.records import RawTable
from hdbgeo.tables.columns import distinct_names, free_name, table_of
from hdbgeo.tables.native import column_from, native_column


def table_from(frame: Any, crs: str | None, warn: Warn) -> RawTable:
    if not isinstance(nw.from_native(frame, pass_through=True), nw.DataFrame):
        raise InputError(
            f"a {type(frame).__name__} is not a pandas, GeoPandas, Polars or Arrow table"
            + ": collect it first" * hasattr(frame, "collect")
        )
    if not nw.dependencies.is_pandas_like_dataframe(frame):
        table = nw.from_native(frame).to_arrow()
        columns = map(native_column, distinct_names(table.column_names), table.columns)
        return RawTable(table_of(columns, table.num_rows), name="the frame")

    shapes, geometry = _geometry_name(frame), None
    if shapes is not None:
        if frame.crs is None and crs is None:
            raise InputError("the frame has no coordinate system: give it one with set_crs")
        geometry = from_shapes(frame.geometry.to_numpy(), warn)
        geometry = geometry._replace(crs=frame.crs and frame.crs.to_json_dict())
    kept = [name for name in frame.columns if name != shapes]
    names = distinct_names(list(map(str, kept)))
    columns = map(column_from, names, (frame[name] for name in kept))
    return RawTable(table_of(columns, len(frame)), geometry, name="the frame")


def _geometry_name(frame: Any) -> Any:
    return getattr(type(frame), "active_geometry_name", None) and frame.active_geometry_name


def with_results(frame: Any, results: dict[str, pa.Array]) -> Any:
    """A new frame. Its own columns give way to results of the same name, to name_1 and so on."""
    given = nw.from_native(frame)
    taken = {*given.columns, *results}
    names = {name: free_name(name, taken.__contains__) for name in results if name in given.columns}
    added = _converted(pa.table(results), given)
    if not given.implementation.is_pandas_like():
        return given.rename(names).with_columns(*nw.from_native(added).iter_columns()).to_native()
    return frame.rename(columns=names).assign(**{name: added[name].array for name in results})


def frame_like(frame: Any, table: pa.Table) -> Any:
    """For a GeoDataFrame, rows with `lat` and `lon` become points in its coordinate system."""
    result = _converted(table, nw.from_native(frame), False)
    if _geometry_name(frame) is None or "lat" not in table.column_names:
        return result
    import geopandas

    points = geopandas.points_from_xy(result["lon"], result["lat"], crs="EPSG:4326")
    return geopandas.GeoDataFrame(result, geometry=points).to_crs(frame.crs or "EPSG:4326")


def _converted(table: pa.Table, like: Any, nullable: bool = True) -> Any:
    if not like.implementation.is_pandas_like():
        return nw.from_arrow(table, backend=like.implementation).to_native()
    import pandas

    # Without its nullable type, pandas makes floats of whole numbers that have gaps.
    return table.to_pandas(types_mapper={pa.int64(): pandas.Int64Dtype()}.get if nullable else None)
