"""Coordinate systems: axes, datum shifts and heights."""

import json
from pathlib import Path

import geopandas
import numpy as np
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely

from tests.formats.files import advice, positions, read, write
from tests.program import features

PRAGUE, DURBAN, KASSEL = (50.0875, 14.4214), (-29.8587, 29.9), (51.3127, 9.4797)


def own_axes(code, place):
    return pyproj.Transformer.from_crs(4326, code).transform(*place)


@pytest.mark.parametrize(
    ("code", "place", "is_north_first"),
    [(5513, PRAGUE, True), (2053, DURBAN, False), (31467, KASSEL, True)],
)
def test_x_and_y_are_read_whichever_way_the_country_names_them(code, place, is_north_first):
    north, east = own_axes(code, place)[:: 1 if is_north_first else -1]
    expected, crs = [pytest.approx(place, abs=1e-4)], f"EPSG:{code}"
    assert positions(read(f"x,y\n{east},{north}\n", crs=crs)) == expected
    assert positions(read(f"x,y\n{north},{east}\n", crs=crs)) == expected
    content = f"a,b\n{north},{east}\n"
    assert positions(read(content, crs=crs, lat="a", lon="b")) == expected
    assert advice(content, crs=crs, lat="b", lon="a")[1] == [{"lat": "a", "lon": "b"}]


def test_one_datum_shift_serves_all_rows_of_all_files():
    lat, lon = np.linspace(24, 60, 30_001), np.full(30_001, -97.0)
    by_proj = pyproj.Transformer.from_crs(4267, 4326).transform(lat, lon)
    assert np.abs(np.diff(by_proj[1])).max() > 2e-5  # left to itself, PROJ jumps
    halves = (
        "lat,lon\n" + "".join(f"{y},-97.0\n" for y in part) for part in np.array_split(lat, 3)
    )
    log = read(*halves, crs="EPSG:4267")
    assert np.abs(np.diff(log.ends[0].lon)).max() < 1e-7
    assert (
        np.abs(log.ends[0].lon + 97).min() > 1e-4
        and "converted by NAD27" in log.provenance.recipes[0]
    )


def test_a_system_without_a_datum_shift_is_refused_unless_it_needs_none():
    grid = "+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000 +ellps=airy"
    content = "x,y\n530171,179738\n"
    message, (offer,) = advice(content, crs=grid)
    assert "datum" in message
    shifted = offer["crs"].replace("=0,0,0", "=446.448,-125.157,542.06,0.15,0.247,0.842,-20.489")
    assert positions(read(content, crs=shifted)) == positions(read(content, crs="EPSG:27700"))
    modern = read("x,y\n620000,3350000\n", crs="+proj=utm +zone=14 +ellps=GRS80")
    assert positions(modern) == positions(read("x,y\n620000,3350000\n", crs="EPSG:32614"))


@pytest.mark.parametrize("crs", ["EPSG:2277", "EPSG:2277+6360"])
def test_heights_in_feet_become_metres(crs):
    frame = geopandas.GeoDataFrame(geometry=[shapely.Point(3114000, 10070000, 500)], crs=crs)
    frame.to_parquet("feet.parquet", write_covering_bbox=True)
    log = read(Path("feet.parquet"))
    (point,) = features(write(log, "out.geojson"))
    assert point["geometry"]["coordinates"][2] == pytest.approx(152.4, abs=1e-3)
    assert "bbox" not in point["properties"]


def test_geoparquet_that_does_not_know_its_system_asks():
    geopandas.GeoDataFrame(geometry=[shapely.Point(30, 10)]).to_parquet("plan.parquet")
    geo = json.loads(pq.read_metadata("plan.parquet").metadata[b"geo"])
    assert geo["columns"]["geometry"]["crs"] is None
    assert advice(Path("plan.parquet"))[1] == [{"crs": "EPSG:4326"}]
    assert positions(read(Path("plan.parquet"), crs="EPSG:4326")) == [(10, 30)]


@pytest.mark.parametrize(
    ("reference", "code"), [({"wkid": 102100, "latestWkid": 3857}, 3857), ({"wkid": 4230}, 4230)]
)
def test_esris_json_names_its_system(reference, code):
    x, y = pyproj.Transformer.from_crs(4326, code, always_xy=True).transform(*KASSEL[::-1])
    content = {"spatialReference": reference, "features": [{"geometry": {"x": x, "y": y}}]}
    assert positions(read(json.dumps(content))) == [pytest.approx(KASSEL, abs=5e-5)]
