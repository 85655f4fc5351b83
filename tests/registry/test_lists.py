"""An official list that changes from night to night."""

import json
from pathlib import Path

import pytest

from tests.program import csv_rows
from tests.program import hdbgeo as command
from tests.registry.logs import REGISTRY, enter, listed, rides, stored

TOWN = {0: 40, 500: 40}


def active():
    return {stop for stop, state in stored("state").items() if state == "active"}


@pytest.mark.parametrize("before", [{}, {"A": 0}], ids=["adopted", "renumbered"])
@pytest.mark.parametrize("pole", [1, 20])
def test_a_newly_listed_stop_takes_the_place_of_the_one_that_was_there(before, pole):
    enter(rides(TOWN, 0), known=listed(C=500, **before))
    found = enter(rides(TOWN, 1), known=listed(C=500, B=pole))
    assert active() == {"B", "C"} and len(found.registry["became_lapsed"]) == 1
    enter(rides(TOWN, 2), known=listed(C=500, B=pole))
    assert active() == {"B", "C"}


def feed_after(day, *options):
    rides(TOWN, day).to_csv("rides.csv", index=False)
    command("stops", "rides.csv", "--registry", REGISTRY, "--stops", "stops.txt", *options)
    return csv_rows("stops.txt")


def test_a_column_that_the_list_has_dropped_is_gone():
    listed(A=0).assign(wheelchair_boarding=1).to_csv("list.csv", index=False)
    assert feed_after(0, "--known", "list.csv")[0]["wheelchair_boarding"] == "1"
    listed(A=0).to_csv("list.csv", index=False)
    assert "wheelchair_boarding" not in feed_after(1, "--known", "list.csv")[0]


def test_a_property_that_gtfs_forbids_stays_in_the_registry_alone():
    feed_after(0)
    registry = json.loads(Path(REGISTRY).read_text())
    own = {"location_type": "stop", "wheelchair_boarding": True, "stop_url": "foo"}
    registry["features"][0]["properties"] |= own
    Path(REGISTRY).write_text(json.dumps(registry))
    feed = feed_after(1)
    assert len(feed) == 2 and not any(feed[0][name] for name in own)
    assert stored("location_type")[1] == "stop"
