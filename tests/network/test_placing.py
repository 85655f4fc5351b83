"""Stop-sized stops: the guarantees, and how good they are."""

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

import hdbgeo
from benchmarks.ride_log import ride_log
from hdbgeo.core.cloud import on_sphere
from hdbgeo.core.crowding import crowding
from hdbgeo.core.thinning import thin
from tests import reference
from tests.places import ORIGINS, SAMPLE, around, public, towns


def metres(lat, lon):
    return reference.vectors(np.asarray(lat, float), np.asarray(lon, float))


def stops_at(points, origin=(-34.9012, -56.1645), **options):
    lat, lon = around(origin, *np.transpose(points))
    return hdbgeo.find_stops(pandas.DataFrame({"lat": lat, "lon": lon}), **options)


@settings(max_examples=80)
@given(
    towns(300),
    st.sampled_from([0, 5, 20, 60]),
    st.sampled_from([3, 15, 100]),
    st.sampled_from([0, 0.3]),
    st.integers(0, 99),
)
def test_guarantees_for_any_order_of_rows(town, spacing, max_walk, least, seed):
    rng, rows = np.random.default_rng(seed), len(town[0])
    columns = {"n": rng.integers(1, 4, rows), "g": rng.integers(0, 2, rows), "v": rng.random(rows)}
    log = pandas.DataFrame({"lat": town[0], "lon": town[1], **columns})
    options = {"spacing": spacing, "max_walk": max_walk, "min_confidence": least, "sum": "v"}
    options |= {"weight": "n", "by": "g", "keep_round": True} if seed % 2 else {"keep_round": True}
    found = hdbgeo.find_stops(log, threads=1, **options)
    stops, served = found.stops.set_index("stop_id"), found.rows.dropna(subset="stop_id")

    own = stops.loc[served.stop_id]
    walks = np.linalg.norm(metres(served.lat, served.lon) - metres(own.lat, own.lon), axis=1)
    assert (walks <= max_walk).all() and np.allclose(walks, served.walk_m, atol=0.011)
    for _, group in stops.groupby("g") if seed % 2 else [(0, stops)]:
        assert not KDTree(metres(group.lat, group.lon)).query_pairs(spacing)
    points = (served.n if seed % 2 else served.n * 0 + 1).groupby(served.stop_id).sum()
    assert points.tolist() == stops["count"].tolist() == sorted(points, reverse=True)
    assert (points >= 4).all() and stops.confidence.between(least, 1).all()
    assert seed % 2 == 0 or (own.g.to_numpy() == served.g).all()

    again = hdbgeo.find_stops(log.sample(frac=1, random_state=seed), threads=3, **options)
    assert again.stops.equals(found.stops) and again.rows.sort_index().equals(found.rows)


@given(towns(), st.integers(0, 99))
def test_thinning_and_crowding_equal_brute_force(town, seed):
    rng, (lat, lon) = np.random.default_rng(seed), town
    strength, clearance = rng.random(len(lat)), rng.choice([3.0, 20.0], len(lat))
    heading = rng.choice([0, 100, 190, 350, np.nan], len(lat))
    apart, kept = reference.levels_of(lat, lon) * reference.STEP, []
    for one in np.argsort(-strength):
        same_way = [k for k in kept if not 120 < abs(heading[k] - heading[one]) < 240]
        if not (apart[one, same_way] <= clearance[one] + 1e-9).any():
            kept.append(one)
    assert np.flatnonzero(
        thin(on_sphere(lat, lon), strength, clearance, heading)
    ).tolist() == sorted(kept)
    if len(lat):
        sites = on_sphere(lat, lon).sites()
        expected = np.maximum(1 - (apart / 15) ** 2, 0).sum(1)
        np.testing.assert_allclose(crowding(sites, 15)[0][sites.of_row], expected, atol=0.01)


@pytest.mark.parametrize("origin", ORIGINS)
def test_a_street_long_cluster_is_divided_at_its_busiest_places(origin):
    rng, busy = np.random.default_rng(0), np.array([(-200, 0), (-60, 0), (130, 0)])
    street = np.column_stack([np.arange(-250, 250, 0.5), rng.normal(0, 2, 1000)])
    found = stops_at(np.vstack([street, *(rng.normal(at, 3, (300, 2)) for at in busy)]), origin)
    best = found.stops.nlargest(3, "confidence")
    gaps = KDTree(metres(best.lat, best.lon)).query(metres(*around(origin, *busy.T)))[0]
    assert gaps.max() < 3 and found.rows.stop_id.notna().all()


def test_a_few_rides_far_apart_are_no_stop():
    far = [(5000 + 400 * i, 0) for i in range(6)]
    found = stops_at([(0, 1), (1, 0), (1, 1), (2, 1), *far])
    assert len(found.stops) == 1 and found.rows.stop_id.isna().tolist() == [False] * 4 + [True] * 6


def test_a_coarse_grid_needs_no_advice(recwarn):
    log = pandas.read_csv(SAMPLE / "pickups.csv").round(4)
    found = hdbgeo.find_stops(log)
    assert found.rows[log.place == "station"].stop_id.nunique() == 1 and not recwarn


def test_clumps_of_stray_fixes_around_busy_stops_are_not_trusted():
    rng, docks = np.random.default_rng(1), [(500 * i, 0) for i in range(20)]
    parts = [rng.normal(dock, 3, (600, 2)) for dock in docks]
    for number, dock in enumerate(docks * 3):
        angle, distance = number // 20 * 2 + rng.random(), rng.uniform(25, 110)
        middle = dock + distance * np.array([np.cos(angle), np.sin(angle)])
        parts.append(rng.normal(middle, 2, (rng.integers(5, 25), 2)))
    stops = stops_at(np.vstack(parts)).stops
    assert len(stops) > 60 and (stops.confidence >= 0.5).tolist() == [True] * 20 + [False] * (
        len(stops) - 20
    )
    sure = stops_at(np.vstack(parts), min_confidence=0.5, max_walk=150)
    assert len(sure.stops) == 20 and sure.rows.stop_id.notna().all()


def test_generated_stops_are_found_and_trusted_ones_are_real():
    rides, truth = ride_log(60_000, seed=7, origin=(64.1, -21.9))
    stops, truth = hdbgeo.find_stops(rides).stops.to_pandas(), truth.to_pandas()
    sure, busy = stops[stops.confidence >= 0.5], truth[truth.rides >= 8]
    assert (
        KDTree(metres(truth.lat, truth.lon)).query(metres(sure.lat, sure.lon))[0] < 10
    ).mean() > 0.99
    assert (
        KDTree(metres(stops.lat, stops.lon)).query(metres(busy.lat, busy.lon))[0] < 10
    ).mean() > 0.99


def test_the_sample_town():
    found = hdbgeo.find_stops(SAMPLE / "pickups.csv", name="place")
    assert sorted(found.stops.stop_name) == sorted(
        ["station", *(f"kerb {n}" for n in range(1, 14))]
    )


def test_the_papers_sample_keeps_its_station_whole():
    found = hdbgeo.find_stops(public("paper/gps_sample.csv"))
    station = found.rows.published_cluster == found.rows.published_cluster.mode()[0]
    assert len(found.stops) in (15, 16) and (found.rows.stop_id[station] == 1).all()


def test_santiago_and_new_york():
    walks = hdbgeo.find_stops(public("real/santiago_taxi_pickups.parquet")).rows.walk_m
    assert walks.notna().mean() >= 0.85 and walks.max() <= 100
    trips = hdbgeo.find_stops(public("real/nyc_yellow_trips.parquet"), spacing=200, max_walk=200)
    assert trips.flows["count"].sum() >= 0.75 * len(trips.rows)


def test_austins_standing_buses():
    found = hdbgeo.find_stops(public("truth/austin_bus_standstill_points.parquet"))
    sure, official = (
        found.stops.query("confidence >= 0.5"),
        pandas.read_csv(public("truth/austin_stops.csv")),
    )
    ours, busy = metres(sure.lat, sure.lon), official.query("n_points_within_30m >= 10")
    recall = (KDTree(ours).query(metres(busy.lat, busy.lon))[0] <= 20).mean()
    gap, nearest = KDTree(metres(official.lat, official.lon)).query(ours)
    precision = len(set(nearest[gap <= 20])) / len(sure)
    assert found.kind == "points" and 2 / (1 / precision + 1 / recall) >= 0.75
