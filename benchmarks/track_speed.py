"""How fast the stays of a pandas frame are found, beside other trajectory tools."""

import warnings
from functools import partial

import hdbgeo
from benchmarks.harness import call, markdown, public, side_by_side
from benchmarks.track_peers import PEERS, RADII_AND_SECONDS, log_of

PART_ROWS = 20_000  # the slower peers would take many minutes for the whole


def race(name, log, peer):
    ours, theirs = side_by_side(
        partial(call, partial(hdbgeo.find_stays, log)),
        partial(call, partial(PEERS[peer], log, *RADII_AND_SECONDS[0])),
        rounds=7 if peer == "fastmob" else 2,
    )
    return {
        "fixes": name,
        "peer": peer,
        "hdbgeo, s": ours.seconds,
        "peer, s": theirs.seconds,
        "times as fast": theirs.seconds / ours.seconds,
    }


def main():
    if not public("tracks"):
        return
    warnings.simplefilter("ignore")
    by_time = log_of("Warsaw").sort_values("time", kind="stable", ignore_index=True)
    by_vehicle = by_time.sort_values("vehicle_id", kind="stable", ignore_index=True)
    races = [
        ("Warsaw, in order of time", by_time, "fastmob"),
        ("Warsaw, by vehicle", by_vehicle, "fastmob"),
        *((f"the first {PART_ROWS:,} of those", by_vehicle[:PART_ROWS], peer) for peer in PEERS),
    ]
    markdown("Stays, beside peers", (race(*entry) for entry in races))
