import bz2
import gzip
import json
import lzma
from pathlib import Path

import geopandas
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from hdbgeo import InputError
from hdbgeo.observations import observe
from tests.formats.files import positions, read, write
from tests.program import features

CLEAN = "name,lat,lon\nKöln €5,50.5,-6.25\nb,51.25,7.5\n"
PLACES = [(50.5, -6.25), (51.25, 7.5)]
GERMAN = "name;Breitengrad;Längengrad\nKöln €5;50,5;-6,25\nb;51,25;7,5\n"


def feature(lat, lon, **members):
    geometry = {"type": "Point", "coordinates": [lon, lat]}
    return {"type": "Feature", "geometry": geometry, "properties": {"name": "Köln €5"}, **members}


FEATURES = [feature(*place) for place in PLACES]
COLLECTION = json.dumps({"type": "FeatureCollection", "features": FEATURES})


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in ",;\t|"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", ",\n", "\n \n")),
        *(GERMAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        CLEAN.strip(),
        CLEAN.replace("50.5", "\uff15\uff10.\uff15").replace("-", "−"),
        CLEAN + "\x1a",
        "sep=;\n" + GERMAN,
        "Export of lat, lon\n\nFrom: somewhere,,\n" + CLEAN,
        CLEAN.replace("7.5", "7.5,"),
        'name,lat,lon\nKöln €5,"50,5","-6,25"\n"b","51,25","7,5"\n',
        "name, lat, lon\nKöln €5, 50.5, -6.25\nb, +51.25 , 7.5\n",
        "name,lat,lon\nKöln €5,50°30'N,6° 15′ 0″ W\nb,N 51:15:00,7.5°\n",
        "name,latitud,longitud\nKöln €5,50.5 N,6.25 O\nb,51.25,7.5\n",
        "name,the_geom\nKöln €5,POINT (-6.25 50.5)\nb,point z(7.5 51.25 3)\n",
        'Title\nname,Location\nKöln €5,"(50.5 N, 6.25 W)"\nb,"(51.25 N, 7.5 E)"\n',
        'name, lat, lon, note\n"Köln €5", 50.5, -6.25, "a, b"\n"b", 51.25, 7.5, "c"\n',
        '  name      lat    lon\n  "Köln €5" 50.5  -6.25 \n  b         51.25  7.5\n',
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        "name;lon_lat\nKöln €5;[-6.25, 50.5]\nb;[7.5, 51.25]\n",
        "name,geom\n" + "".join(f"Köln €5,{shapely.Point(x, y).wkb_hex}\n" for y, x in PLACES),
        "name,lat,lat_dir,lon,lon_dir\nKöln €5,50.5,N,6.25,W\nb,51.25,N,7.5,E\n",
        "name,latitudeE7,longitudeE7\nKöln €5,505000000,-62500000\nb,512500000,75000000\n",
        "name,lat_rad,lon_rad\nKöln €5,0.881391272,-0.109083078\nb,0.894481242,0.130899694\n",
        "name,long,latitude,longitude\nKöln €5,0,50.5,-6.25\nb,1,51.25,7.5\n",
        "name,lat_err,lon_err,y,x\nKöln €5,1,1,50.5,-6.25\nb,1,1,51.25,7.5\n",
        "name,lat,lon,direction\nKöln €5,50.5,-6.25,E\nb,51.25,7.5,W\n",
        "Center lat,47.1,Center lon,8.1\n" + CLEAN,
        gzip.compress(CLEAN.encode()),
        pa.compress(COLLECTION.encode(), "zstd", asbytes=True),
        COLLECTION,
        COLLECTION.encode("utf-16"),
        json.dumps(json.loads(COLLECTION), indent=2, sort_keys=True),
        json.dumps(FEATURES),
        "\n".join(map(json.dumps, FEATURES)),
        "".join(f"\x1e{json.dumps(one, indent=1)}\n" for one in FEATURES),
        "\n".join(json.dumps({"name": "Köln €5", "lat": y, "lon": x}) for y, x in PLACES),
    ],
)
def test_files_as_people_save_them(content):
    points = read(content)
    assert positions(points) == PLACES
    assert features(write(points, "out.geojson"))[0]["properties"]["name"] == "Köln €5"


@pytest.mark.parametrize(
    "header",
    [
        "LAT,LNG", "Latitude (Decimal Degrees),Longitude (Decimal Degrees)", "y,x",
        "stop_lat,stop_lon",
        "pickup_latitude,pickup_longitude", "decimalLatitude,decimalLongitude", "gpslat,gpslong",
        "Latitude [°N],Longitude [°E]", "Breite,Länge", "COORD_Y,COORD_X", "lat_wgs84,lon_wgs84",
        " Lat. , Long. ", "YCOORD,XCOORD",
    ],
)  # fmt: skip
def test_names_of_positions(header):
    assert positions(read(f"plate,{header},length\nx,50.5,-6.25,4\n")) == PLACES[:1]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("50.5\t-6.25\n51.25\t7.5\n", {"lat": "1", "lon": "2"}),
        ("A title\na,b\n50.5,-6.25\n51.25,7.5\n", {"lat": "1", "lon": "2"}),
        ("title\nu;v\n-6,25;50,5\n7,5;51,25\n", {"lat": "V", "lon": "u"}),
        (CLEAN.replace("Köln €5", "Москва").encode("cp1251"), {"encoding": "cp1251"}),
        ("x,y\n-695746.8175,6533321.5672\n834896.1809,6665636.0413\n", {"crs": "EPSG:3857"}),
        ("lat,lon,snap_lat,snap_lon\n50.5,-6.25,1,1\n51.25,7.5,1,1\n", {}),
    ],
)
def test_options(content, options):
    assert positions(read(content, **options)) == [
        pytest.approx(place, abs=1e-3) for place in PLACES
    ]


def test_bad_rows_keep_their_place_and_are_counted():
    rows = [
        "a,,",
        "b,5x5,1",
        "c,95,1",
        "d,0,0",
        "short",
        ",,",
        *["good,50.5,-6.25"] * 6,
        "Total,12",
    ]
    warnings = []
    points = read("name,lat,lon\n" + "\n".join(rows), warnings=warnings)
    assert positions(points) == [None] * 6 + [PLACES[0]] * 6 + [None]
    assert points.table["name"].to_pylist() == [row.split(",")[0] for row in rows]
    (warning,) = warnings
    for part in (
        "7 of 13",
        "3 with no position (rows 1, 5, 13)",
        "unreadable (row 2)",
        "range (row 3)",
        "0,0 (row 4)",
    ):
        assert part in warning


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN + "c,,\n", {"strict": True}, r"--strict.*row 3"),
        ("lat,lon\n116.3,39.9\n", {}, "swapped"),
        ("x,y\n530171,179738\n", {}, "projected.*--crs"),
        ("easting,northing\n53,17\n", {}, "projected.*--crs"),
        ('x,y\n"530,171","179,738"\n', {"crs": "EPSG:27700"}, "thousands or decimals"),
        (CLEAN, {"crs": "EPSG:3857"}, "look like degrees"),
        ('lat,lon,w\n1,2,"1,000"\n', {"weight": "w"}, "thousands or decimals"),
        ("lat;lon;w\n1,5;2,5;1.000\n", {"weight": "w"}, "thousands or decimals"),
        ("lat,lon\n10,350\n", {}, "--unit degrees-360"),
        ("a,b\n1,2\n", {}, "no column is named like a position.*'a', 'b'"),
        ("lat,lon,lat,lon\n1,2,3,4\n", {}, "two columns are called 'lat'"),
        (
            "pickup_lat,pickup_lon,drop lat,drop lon\n1,2,3,4\n",
            {},
            "--lat 'drop lat' --lon 'drop lon'",
        ),
        (CLEAN, {"lat": "la", "lon": "lon"}, "--lat la: there is no such column"),
        ("lat,lon\n1 N,2 O\n", {}, "Ost"),
        ('coords\n"[1.5, 2.5]"\n', {}, "--order lat,lon"),
        (CLEAN + 'c,1,"2', {}, "line 4: the file ends within quotes"),
        (CLEAN + "c,51.2", {}, "line 4: the file ends in the middle"),
        ("name,lat,lon\nc,51,25,7,5\n", {}, "do not fit the header.*3: '25,7,5'"),
        ("lat,lon,w\n1,2,0.5\n", {"weight": "w"}, "weight"),
        (gzip.compress(CLEAN.encode())[:-12], {}, "truncated"),
        (pa.compress(CLEAN.encode() * 99, "zstd", asbytes=True)[:-5], {}, "truncated"),
        (COLLECTION[:-30], {}, "line 1.*truncated"),
        ("\n".join(map(json.dumps, FEATURES))[:-5], {}, "line 2.*truncated"),
        (b"PAR1 and no more", {}, "truncated or damaged Parquet"),
        ("// stops\n" + COLLECTION, {}, "line 1: JSON is malformed"),
        (b"PK\x03\x04", {}, "zip"),
        (b"<OGRVRTDataSource/>", {}, "XML"),
        ("lat,lon\n1,2\n".encode("utf-16-le"), {}, "--encoding"),
        ('{"type":"LineString","coordinates":[[1,2],[3,4]]}', {}, "takes points"),
        (
            COLLECTION.replace('"name"', '"deep":' + "[" * 300 + "]" * 300 + ',"name"'),
            {},
            "200 deep",
        ),
        pytest.param('{"a":' * 100_000 + "1" + "}" * 100_000, {}, "200 deep", id="very deep"),
        pytest.param(CLEAN + "x" * (33 << 20) + ",1,2\n", {}, "32 MiB", id="long row"),
        pytest.param(
            json.dumps(feature(1, 2, id="x" * (33 << 20))), {}, "32 MiB", id="long feature"
        ),
    ],
)
def test_errors_name_the_cause(content, options, cause):
    with pytest.raises(InputError, match=f"(?s){cause}"):
        read(content, **options)


def test_inputs_with_different_columns_and_formats():
    pq.write_table(pa.table({"y": [1.5], "x": [2.5], "name": [7]}), "more.parquet")
    points = read(CLEAN, COLLECTION, Path("more.parquet"), "lat,lon\n", "")
    assert positions(points) == [*PLACES, *PLACES, (1.5, 2.5)]
    names = [one["properties"]["name"] for one in features(write(points, "out.geojson"))]
    assert names == ["Köln €5", "b", "Köln €5", "Köln €5", 7]


def test_a_partitioned_folder_keeps_its_keys():
    table = pa.table({"lat": [50.5, 51.25], "lon": [-6.25, 7.5], "day": ["a b", "c"]})
    pq.write_to_dataset(table, "rides", ["day"])
    Path("rides/_SUCCESS").touch()
    points = read(Path("rides"))
    assert positions(points) == PLACES and points.table["day"].to_pylist() == ["a b", "c"]


@pytest.mark.parametrize("name", ["stops.gpkg", "stops.shp", "stops.fgb"])
def test_gis_files_in_their_own_system_whole_or_not_at_all(name):
    shapes = [shapely.Point(lon, lat) for lat, lon in PLACES * 300]
    frame = geopandas.GeoDataFrame({"name": ["Köln", "b"] * 300}, geometry=shapes, crs=4326)
    frame.to_crs(3035).to_file(name)
    points = read(Path(name))
    assert sorted(positions(points)) == sorted(PLACES * 300)
    assert points.table.column_names == ["name"] and "Köln" in points.table["name"].to_pylist()
    Path(name).write_bytes(Path(name).read_bytes()[:-5000])
    with pytest.raises(InputError, match=r"truncated|damaged"):
        read(Path(name))


def test_a_geopackage_with_two_layers_asks_which():
    for layer, (lat, lon) in zip("ab", PLACES, strict=True):
        geopandas.GeoSeries([shapely.Point(lon, lat)], crs=4326).to_file("two.gpkg", layer=layer)
    with pytest.raises(InputError, match="--layer: 'a', 'b'"):
        read(Path("two.gpkg"))
    assert positions(read(Path("two.gpkg"), layer="b")) == PLACES[1:]


def test_a_hemisphere_in_the_name():
    assert positions(read("Lat (N),Long (W)\n40.7,73.9\n")) == [(40.7, -73.9)]


def test_without_a_header_the_rows_before_the_first_fix_are_kept():
    points = read(",,a\n" * 9 + "50.5,-6.25,b\n" * 10, lat="1", lon="2")
    assert positions(points) == [None] * 9 + PLACES[:1] * 10


def test_a_group_is_one_however_inputs_spell_it():
    points = read("lat,lon,fleet\n1,2,1\n1,2,\n", "lat,lon,Fleet\n1,2,1.0\n1,2,1.5\n", by="fleet")
    assert observe(points.ends, None, points.group).cloud.groups.tolist() == [1, 0, 1, 2]
    with pytest.raises(InputError, match="input1: --by fleet"):
        read("lat,lon,fleet\n1,2,1\n", CLEAN, by="fleet")


def test_a_named_pandas_index_is_a_column():
    pandas.DataFrame(
        {"lat": [1.5] * 2, "lon": 2.5}, pandas.RangeIndex(5, 7, name="ride")
    ).to_parquet("a.pq")
    assert read(Path("a.pq")).table["ride"].to_pylist() == [5, 6]
