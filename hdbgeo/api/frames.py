"""GeoDataFrames in and out."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hdbgeo.api.functions import cluster
from hdbgeo.errors import InputError
from hdbgeo.formats.columns import free_name
from hdbgeo.formats.read.systems import is_position, to_wgs84

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


def cluster_frame(
    frame: "GeoDataFrame", *, weight: str | None = None, by: str | None = None, **parameters: Any
) -> tuple["GeoDataFrame", "GeoDataFrame"]:
    """The labeled points and the centroids, both in the frame's coordinate system.

    `weight` and `by` name columns; the other parameters are those of `hdbgeo.cluster`. A row whose
    geometry is missing, empty, not a point, out of range or at 0,0 keeps its place, with a null
    `cluster`.
    """
    import geopandas
    import pandas
    import shapely

    if not isinstance(frame, geopandas.GeoDataFrame):
        raise InputError(f"cluster_frame takes a GeoDataFrame, not a {type(frame).__name__}")
    if frame.crs is None:
        raise InputError("the frame has no coordinate system: give it one with set_crs")
    for name in weight, by:
        if name is not None and name not in list(frame.columns):
            raise InputError(f"the frame has no column {name!r}")
    shapes = frame.geometry.to_numpy()
    is_point = shapely.get_type_id(shapes) == shapely.GeometryType.POINT
    x, y = np.where(is_point, shapely.bounds(shapes).T[:2], np.nan)
    lon, lat = to_wgs84(x, y, frame.crs.to_json_dict())
    usable = is_position(lat, lon, x, y)
    if 2 * np.count_nonzero(usable) < len(frame):
        raise InputError("most rows are not points on the globe: is the frame's crs right?")

    result = cluster(
        lat[usable],
        lon[usable],
        weight=None if weight is None else frame[weight].to_numpy()[usable],
        by=None if by is None else pandas.factorize(frame[by][usable], sort=True)[0],
        **parameters,
    )
    columns = result.columns()
    taken = {*frame.columns, *columns}
    labeled = frame.rename(columns={name: free_name(name, taken.__contains__) for name in columns})
    for name, values in columns.items():
        spread = np.zeros(len(frame), values.dtype)
        spread[usable] = values
        labeled[name] = (
            pandas.arrays.IntegerArray(spread, ~usable)
            if name == "cluster"
            else np.where(usable, spread, np.nan)
        )

    found = result.centroids
    centres = geopandas.points_from_xy(found.lon, found.lat, crs="EPSG:4326")
    centroids = geopandas.GeoDataFrame(found._asdict(), geometry=centres).to_crs(frame.crs)
    if by is not None:
        name = free_name(by, centroids.columns.__contains__)
        centroids[name] = frame[by][usable].iloc[result.example_rows()].array
    return labeled, centroids
