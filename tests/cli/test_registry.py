import json
import subprocess
from pathlib import Path

import geopandas
import numpy as np
import pytest

from benchmarks.quality import share_keeping_ids
from tests.places import along_parallel
from tests.program import COMMAND, csv_rows, features, hdbgeo, properties, write_csv
from tests.reference import haversine

REGISTRY = Path("stops.geojson")


def day(*stops, name="day.csv"):
    """A stop is (metres east, rides). Returns the arguments that enter the day."""
    metres = np.concatenate([at + np.linspace(-1, 1, rides) for at, rides in stops])
    lat, lon = along_parallel(metres)
    return ["cluster", write_csv(name, lat=lat, lon=lon), "--max-eps", 5, "--registry", REGISTRY]


def ids_of(*stops):
    found = properties(hdbgeo(*day(*stops), "-o", "-").stdout, "stop_id")
    return [found[last - 1] for last in np.cumsum([rides for _, rides in stops])]


def stored(stop_id):
    return next(f for f in features(REGISTRY) if f["properties"]["stop_id"] == stop_id)


def test_ids_outlast_new_stops_and_absences_and_are_never_reused():
    assert ids_of((0, 9), (100, 5)) == [1, 2]
    assert ids_of((200, 30), (101, 9), (1, 5)) == [3, 2, 1]
    assert ids_of((0, 6)) == [1]
    kept = json.loads(REGISTRY.read_text())
    del kept["features"][2]
    REGISTRY.write_text(json.dumps(kept))
    assert ids_of((100, 5), (300, 6)) == [2, 4]
    assert [stored(2)["properties"][key] for key in ("runs_seen", "last_run", "total_count")] == [
        3,
        4,
        19,
    ]
    assert len(REGISTRY.read_text().splitlines()) == 3 + 2


def test_any_day_again_changes_no_byte():
    days = [[(0, 9), (100, 5)], [(2, 5), (200, 7)]]
    first = [ids_of(*stops) for stops in days]
    before = REGISTRY.read_bytes()
    assert [ids_of(*stops) for stops in days] == first and REGISTRY.read_bytes() == before


def test_one_odd_day_does_not_drag_a_stop():
    for rides in 10, 11, 12:
        ids_of((0, rides))
    assert ids_of((10, 500)) == [1]
    lon, lat = stored(1)["geometry"]["coordinates"]
    assert 0 < haversine([lat], [lon], *along_parallel([0]))[0, 0] < 1.5


def test_the_busier_part_keeps_the_id_and_the_file_records_it():
    assert ids_of((0, 20), (9, 6)) == [1, 2]
    assert ids_of((0, 10), (4, 10), (8, 10)) == [1, 1, 1]
    assert stored(2)["properties"]["merged_into"] == 1
    assert set(properties(hdbgeo("snap", "day.csv", "--to", REGISTRY).stdout, "stop_id")) == {1}
    assert ids_of((0, 21), (9, 6), (-9, 5)) == [1, 2, 3]
    assert (
        "merged_into" not in stored(2)["properties"] and stored(3)["properties"]["split_from"] == 1
    )


def test_peoples_properties_and_the_state_survive_gdal():
    ids_of((0, 20), (9, 6), (100, 5))
    ids_of((0, 10), (4, 10), (8, 10))
    frame = geopandas.read_file(REGISTRY).iloc[[1, 0]].assign(stop_name=[None, "=Markt"])
    frame.to_file(REGISTRY)
    saved = REGISTRY.read_bytes()
    ids_of((0, 10), (4, 10), (8, 10))
    assert REGISTRY.read_bytes() == saved
    hdbgeo(*day((0, 7), (500, 6)), "--centroids", "stops.txt")
    assert [(row["stop_id"], row["stop_name"]) for row in csv_rows("stops.txt")] == [
        ("1", "=Markt"),
        ("4", "Stop 4"),
    ]
    assert stored(1)["properties"]["stop_name"] == "=Markt"


def test_starting_from_ones_own_stops():
    lat, lon = along_parallel([15, 100])
    own = geopandas.GeoDataFrame(
        {"stop_id": ["007", None], "zone": [1, 2]},
        geometry=geopandas.points_from_xy(lon, lat),
        crs=4326,
    )
    own.to_file(REGISTRY)
    assert ids_of((0, 9), (100, 8), (200, 7)) == ["007", "8", "9"]
    assert ids_of((0, 5)) == ["007"]
    assert stored("007")["geometry"]["coordinates"] == pytest.approx([lon[0], lat[0]], abs=1e-12)
    assert stored("007")["properties"]["zone"] == 1


def test_jobs_at_once_lose_no_update():
    jobs = [[*COMMAND, *map(str, day((100 * n, 5), name=f"{n}.csv")), "-q"] for n in range(5)]
    assert [job.wait() for job in list(map(subprocess.Popen, jobs))] == [0] * 5
    assert properties(REGISTRY, "stop_id") == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-20], "truncated"),
        (lambda text: "", "it is empty"),
        (lambda text: "{}", "'type' is missing"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer hdbgeo"),
        (lambda text: text.replace('"stop_id":2', '"stop_id":1'), "two stops"),
        (lambda text: text.replace("Point", "Polygon"), "feature 1"),
        (lambda text: text.replace('"runs_seen":1', '"runs_seen":"x"'), "runs_seen"),
    ],
)
def test_a_damaged_registry_is_refused_and_kept(damage, cause):
    ids_of((0, 9), (100, 5))
    REGISTRY.write_text(damaged := damage(REGISTRY.read_text()))
    assert cause in hdbgeo(*day((7, 7)), status=1).stderr and REGISTRY.read_text() == damaged


def test_a_failed_run_leaves_the_registry_untouched():
    ids_of((0, 9))
    before = REGISTRY.read_bytes()
    hdbgeo(*day((50, 7)), "-o", "/dev/full", status=1)
    assert REGISTRY.read_bytes() == before


def test_format_version_1_opens_whole():
    REGISTRY.write_bytes((Path(__file__).parent / "registry_version_1.geojson").read_bytes())
    assert ids_of((0, 8), (9, 4), (300, 4)) == [1, 2, 4]
    assert [stored(1)["properties"][key] for key in ("stop_name", "runs_seen")] == ["Market", 3]


def test_stops_keep_their_ids_over_a_week():
    assert share_keeping_ids(rows=60_000, max_eps=25) >= 0.99


def test_no_other_output_replaces_a_registry_and_rides_are_no_registry():
    ids_of((0, 9))
    before = REGISTRY.read_bytes()
    assert "--registry?" in hdbgeo("cluster", "day.csv", "--centroids", REGISTRY, status=2).stderr
    hdbgeo("cluster", "day.csv")
    done = hdbgeo("cluster", "day.csv", "--registry", "day.labeled.geojson", status=1)
    assert "labeled point" in done.stderr and REGISTRY.read_bytes() == before


def test_a_rerun_after_edits_by_hand():
    ids_of((0, 9), (100, 8), (200, 7))
    edited = json.loads(REGISTRY.read_text())
    edited["features"][1]["properties"] = {"stop_name": "Redrawn", "radius_m": 50, "group": "east"}
    del edited["features"][2]
    REGISTRY.write_text(json.dumps(edited))
    assert "1 stop without an id" in hdbgeo("snap", "day.csv", "--to", REGISTRY).stderr
    done = hdbgeo(*day((0, 9), (100, 8), (200, 7)), "--centroids", "-")
    assert properties(done.stdout, "stop_id") == [1, 4, None] and "1 cluster, whose" in done.stderr
    assert [stored(4)["properties"][key] for key in ("radius_m_1", "group_1")] == [50, "east"]


def test_groups_at_one_place_keep_their_own_ids():
    lat, lon = along_parallel([0] * 8)
    for fleets, expected in ([1] * 4 + [2] * 4, [1, 2]), ([2.0] * 4 + [3.0] * 4, [2, 3]):
        write_csv("in.csv", lat=lat, lon=lon, fleet=fleets)
        done = hdbgeo(
            "cluster", "in.csv", "--by", "fleet", "--registry", REGISTRY, "--centroids", "-"
        )
        assert properties(done.stdout, "stop_id") == expected
