"""Every public test file gives its positions, or a message with the true cause."""

import json

import geopandas
import numpy as np
import pyarrow.parquet as pq
import pytest
import shapely

from hdbgeo import InputError
from tests.formats.files import positions, read, write
from tests.places import public
from tests.program import features


@pytest.mark.parametrize(
    ("name", "options", "rows", "first"),
    [
        ("koeln_chargers_semicolon_decimal_comma_bom", {}, 200, (50.937417, 6.97069)),
        ("volcanoes_latin1", {}, 200, (34.5, 131.6)),
        ("nyc_subway_wkt_bom", {}, 200, (40.732255, -74.000308)),
        ("chicago_l_stops_location_tuple", {}, 200, (41.857908, -87.669147)),
        ("london_bus_stops_osgb_xy", {"crs": "EPSG:27700"}, 200, (51.5015, -0.1259)),
        ("canada_stations_title_rows", {}, 200, (48.87, -123.28)),
        ("madrid_air_excel_mangled", {}, 24, (40.423883, -3.712197)),
        ("madrid_air_excel_mangled", {"crs": "EPSG:25830"}, 24, (40.423883, -3.712257)),
    ],
)
def test_messy_csv(name, options, rows, first):
    found = positions(read(public(f"formats/messy/{name}.csv"), **options))
    assert len(found) == rows and None not in found
    assert found[0] == pytest.approx(first, abs=2e-4)


def test_projected_csv_without_a_system():
    with pytest.raises(InputError, match="--crs"):
        read(public("formats/messy/london_bus_stops_osgb_xy.csv"))


def test_derived_files_give_the_same_stops():
    expected = read(public("formats/derived/austin_stops.expected.csv"))
    for path in public("formats/derived").glob("austin_stops_*"):
        points = read(path)
        np.testing.assert_allclose(points.ends[0][:2], expected.ends[0][:2], atol=1e-7)


def check_against(path, shapes, **options):
    def position(shape):
        if shape is None or shape.is_empty:
            return "no position"
        if shape.geom_type == "MultiPoint" and len(shape.geoms) == 1:
            shape = shape.geoms[0]
        if shape.geom_type != "Point":
            return "not a point"
        return (round(shape.y, 6), round(shape.x, 6)) if shape.x or shape.y else "0,0"

    expected = list(map(position, shapes))
    causes = [cause for cause in expected if isinstance(cause, str)]
    if causes.count("not a point") > len(shapes) - len(causes) or len(causes) == len(shapes) > 0:
        with pytest.raises(InputError, match=max(causes, key=causes.count)):
            read(path, **options)
        return
    points = read(path, **options)
    assert positions(points) == [None if place in causes else place for place in expected], path
    assert len(features(write(points, "out.geojson"))) == len(shapes)


def test_geoparquet_files():
    for path in public("formats/geoparquet").glob("*.parquet"):
        column = pq.read_table(path)["geometry"].to_pylist()
        if "multipoint_native" in path.name:
            shapes = [
                None if p is None else shapely.MultiPoint([(q["x"], q["y"]) for q in p])
                for p in column
            ]
        elif "native" in path.name:
            shapes = [
                p and (shapely.Point() if np.isnan(p["x"]) else shapely.Point(p["x"], p["y"]))
                for p in column
            ]
        else:
            shapes = shapely.from_wkb(column)
        geo = json.loads((pq.read_metadata(path).metadata or {}).get(b"geo", "{}"))
        is_unknown = geo and geo["columns"]["geometry"].get("crs", "") is None
        check_against(path, np.array(shapes, object), crs="EPSG:4326" if is_unknown else None)


@pytest.mark.filterwarnings("ignore")
def test_geojson_files():
    for path in public("formats/geojson").iterdir():
        if path.name == "valid_feature_null_geometry.geojson":
            shapes = np.array([json.loads(path.read_text())["geometry"]])
        elif path.suffix == ".geojsonl":  # GDAL reads only the first line of one of these
            shapes = shapely.from_geojson(path.read_text().splitlines())
        else:
            frame = geopandas.read_file(path)
            shapes = frame.to_crs(4326).geometry.to_numpy() if len(frame) else np.empty(0, object)
        check_against(path, shapes)
