"""Stops from stays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.track_log import journey, record, rows_of, van_rounds
from benchmarks.tracks import CITIES, city, figures
from hdbgeo.registry.matching import vectors_m
from sample_data.generate import in_degrees
from tests.native.modes import fewer_examples_if_plain, too_large_for_plain
from tests.places import SAMPLE, public
from tests.tracks.logs import (
    ORIGINS,
    SEEDS,
    STOPS,
    buses,
    distances_m,
    fixes_in,
    messy,
    stays_of,
    stops_of,
)  # fmt: skip

KERBS = [(east, north) for east in STOPS for north in (-3, 3)]


@pytest.mark.parametrize("origin", ORIGINS[:3])
def test_each_side_of_the_road_has_its_stops_which_outrank_the_lights(origin):
    stops = stops_of(buses(origin=origin), min_confidence=0.8)
    metres = distances_m(stops, KERBS, origin)
    assert sorted(metres.argmin(axis=1)) == list(range(8)) and metres.min(axis=1).max() < 2.5
    assert stops.totals(None).tolist() == [14] + [12] * 7  # one queue reaches back to a stop


def test_coordinates_on_a_coarse_grid():
    fixes = buses()
    stops = stops_of(
        fixes._replace(lat=fixes.lat.round(4), lon=fixes.lon.round(4)), min_confidence=0.7
    )
    assert len(stops.lat) == 8 and distances_m(stops, KERBS).min(axis=1).max() < 8


def test_the_sample_town_has_six_stops_and_a_traffic_light():
    fixes = fixes_in(SAMPLE / "tracks.csv", "vehicle")
    origin, metre = (in_degrees(np.array([[east, 0]]))["lon"] for east in (0, 1000))

    def found(**settings):
        stops = stops_of(fixes, **settings)
        east = (stops.lon - origin) / (metre - origin) * 1000
        return {
            (round(x / 5) * 5, round(h / 90) * 90) for x, h in zip(east, stops.heading, strict=True)
        }

    assert found() == {(east, heading) for east in (-150, 0, 155) for heading in (90, 270)}
    assert [east for east, _ in found(min_confidence=0) - found() if abs(east + 65) < 40]


@pytest.mark.parametrize(("days", "min_pts", "interval"), [(5, 4, 10), (2, 2, 10), (5, 2, 60)])
def test_a_van_has_its_depot_and_addresses(days, min_pts, interval):
    van, places = van_rounds(days=days)
    fixes = record([van], interval, error_m=5)._replace(speed=None)
    stops = stops_of(fixes, min_stay=300.0, min_pts=min_pts)
    metres = distances_m(stops, places)
    assert sorted(metres.argmin(axis=1)) == list(range(13)) and metres.min(axis=1).max() < 15
    assert np.isnan(stops.heading).all() and stops.confidence.min() >= 0.5


def test_a_quiet_address_beside_a_busy_one_is_kept():
    calls = [(0, 0, 600), (2000, 0, 0)] * 40 + [(60, 0, 600), (2000, 0, 0)] * 4
    stops = stops_of(record([journey(calls)], 30), min_stay=300.0)
    assert stops.totals(None).tolist() == [40, 4]


def test_a_depot_has_no_heading_even_if_buses_drive_through():
    stops = stops_of(
        record([journey([(0, 0, 0), (500, 0, 7200), (1000, 0, 0)])] * 5, 20)._replace(speed=None)
    )
    assert np.isnan(stops.heading).tolist() == [True]


@pytest.mark.parametrize("rows", [0, 1, 3, 40])
def test_too_few_fixes_give_no_stops(rows):
    fixes = rows_of(buses(), slice(rows))
    stops = stops_of(fixes)
    assert len(stops.lat) == 0 and stops.stop_of.tolist() == [-1] * len(stays_of(fixes).lat)


@fewer_examples_if_plain
@given(
    SEEDS,
    st.fixed_dictionaries(
        {
            "min_pts": st.sampled_from([2, 3]),
            "eps": st.sampled_from([None, 0.0, 60.0]),
            "spacing": st.sampled_from([None, 0.0, 10.0, 150.0]),
            "max_walk": st.sampled_from([5.0, 100.0]),
            "min_confidence": st.sampled_from([None, 0.0, 0.8]),
            "min_stay": st.sampled_from([None, None, 120.0]),
        }
    ),
)
def test_guarantees(seed, settings):
    once = messy(seed)
    fixes = rows_of(once, np.tile(np.arange(300), 3))
    shift = np.repeat(np.arange(3, dtype=np.int32), 300)
    fixes = fixes._replace(vehicle=fixes.vehicle + 4 * shift, lon=fixes.lon + shift * 8e-5)
    stays, stops = stays_of(fixes, **settings), stops_of(fixes, **settings)

    places = vectors_m(stops.lat, stops.lon)
    spacing = 40 if settings["spacing"] is None else settings["spacing"]
    is_close = np.linalg.norm(places[:, None] - places, axis=2) < spacing
    is_opposite = abs(abs(stops.heading[:, None] - stops.heading) - 180) < 60
    assert not np.triu(is_close & ~is_opposite & (stops.group[:, None] == stops.group), 1).any()

    has_stop = stops.stop_of >= 0
    own = stops.stop_of[has_stop]
    walks = np.linalg.norm(vectors_m(stays.lat, stays.lon)[has_stop] - places[own], axis=1)
    assert stops.walk_m[has_stop] == pytest.approx(walks, abs=1e-3)
    assert (walks <= settings["max_walk"]).all() and np.isnan(stops.walk_m[~has_stop]).all()
    if fixes.group is not None:
        assert (fixes.group[stays.first_row][has_stop] == stops.group[own]).all()

    sizes = stops.totals(None)
    assert (np.diff(sizes) <= 0).all() and (sizes >= settings["min_pts"]).all()
    least = 0.5 if settings["min_confidence"] is None else settings["min_confidence"]
    assert ((stops.confidence >= least) & (stops.confidence <= 1)).all()
    assert (stops.lat == stops.lat.round(7)).all() and (stops.lon == stops.lon.round(7)).all()


@too_large_for_plain
def test_the_four_cities():
    public("tracks")
    f1 = np.array([figures(*city(name))[2] for name in CITIES])
    assert (f1 >= [0.86, 0.78, 0.745, 0.7]).all() and f1.mean() >= 0.78
