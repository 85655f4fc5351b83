"""Any bytes are either refused with a message, or give valid output with every row."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hdbgeo import InputError
from tests.formats.files import positions, read, write
from tests.program import features

SEEDS = [
    b"x;y;wkt\n;;\n",
    b'title\nname,lat,lon\n"a,""b""",50.5,-6.25\nshort\nb,51\xc2\xb015\'N,"7,5",\n',
    b"sep=;\nx;y;wkt\n1,5;2,5;SRID=4326;POINT Z (1 2 3)\n",
    b'n,Location,geom\n1,"(41.8, -87.6)",0101000000000000000000F03F0000000000000040\n',
    b"the_geom|a\nPOINT (1 2)|=1\nPOINT M (1 2 3)|-0\nPOINT EMPTY|1.50\n",
    b'{"type":"FeatureCollection","crs":{"properties":{"name":"EPSG:4326"}},"features":[{"type":'
    b'"Feature","id":1,"geometry":{"type":"Point","coordinates":[1,2e0,3]},"properties":{"a":[{"b":'
    b'"\\"\\\\"}],"c":null,"d":1.5}}]}',
    b'"id" "lat" "lon"\n1  50.5 -6.25\n',
    b"lat_deg,lat_min,ns,lon_deg,lon_min,ew\n50,30,N,6,15,W\nlon,lat\n7.5,51.25\n",
    b'{"data":{"a":[{"t":1,"p":[{"at":{"lat":1.5,"lon":NaN}},{"at":{"lat":1.5,"lon":2}}]}]}}',
    b'<gpx><wpt lat="1" lon="2"><ele>3</ele></wpt><rte><rtept lat="4" lon="5"/></rte></gpx>',
    b"<kml><Placemark><name>a</name><Point><coordinates>1,2</coordinates></Point></Placemark></kml>",
    b'\x1e{"type":"Point","coordinates":[1,2]}\n\x1e{"lat":"1","lon":2,"e":true}\n',
]
FOUND = [
    b"x;y;wkt\n;;\n",
    b'title\nn\0,Location\n1,"(41.8, -87.6)"\n',
]


def reads_or_refuses(data):
    try:
        points = read(data)
    except InputError:
        return
    assert len(features(write(points, "out.geojson"))) == points.table.num_rows
    for name in ("out.csv", "out.parquet") if any(positions(points)) else ():
        assert read(write(points, name)).table.num_rows == points.table.num_rows


@pytest.mark.parametrize("data", SEEDS + FOUND)
def test_known_inputs(data):
    reads_or_refuses(data)


@settings(max_examples=300)
@given(st.sampled_from(SEEDS), st.integers(0, 250), st.integers(0, 9), st.binary(max_size=3))
def test_damaged_inputs(seed, at, removed, inserted):
    reads_or_refuses(seed[:at] + inserted + seed[at + removed :])
