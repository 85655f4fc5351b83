import datetime
import zoneinfo

import numpy as np
import pyarrow as pa
import pytest

from hdbgeo.errors import InputError, ignore
from hdbgeo.tables.columns import Kind
from hdbgeo.tables.text import as_text
from hdbgeo.tables.zones import zone_offsets


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Australia/Lord_Howe", "Pacific/Apia"])
def test_offsets_are_those_of_asking_for_each_moment(zone):
    rules, epoch = zoneinfo.ZoneInfo(zone), datetime.datetime(1970, 1, 1)
    quarters = np.arange(1_316_000_700, 1_334_000_000, 900)  # two changes, and Samoa's lost day
    scattered = np.random.default_rng(0).integers(-3 * 10**9, 3 * 10**9, 500)
    seconds = np.concatenate([quarters, quarters - 1, scattered])
    moments = [epoch + datetime.timedelta(seconds=second) for second in seconds.tolist()]
    assert zone_offsets(zone, seconds, on_the_wall=True).tolist() == [
        rules.utcoffset(moment).total_seconds() for moment in moments
    ]
    assert zone_offsets(zone, seconds).tolist() == [
        moment.replace(tzinfo=datetime.UTC).astimezone(rules).utcoffset().total_seconds()
        for moment in moments
    ]


@pytest.mark.parametrize(
    ("zone", "expected"),
    [
        ("Europe/Berlin", ["2026-03-29T01:59:59.999+01:00", None, "2026-03-29T03:00:00.000+02:00"]),
        ("-03:30", ["2026-03-28T21:29:59.999-03:30", None, "2026-03-28T21:30:00.000-03:30"]),
    ],
)
def test_timestamps_as_text(zone, expected):
    stamps = pa.array([0, 1_774_745_999_999, None, 1_774_746_000_000], pa.timestamp("ms", zone))
    assert as_text(stamps[1:], Kind.NATIVE, ignore).to_pylist() == expected
    assert as_text(stamps[:0], Kind.NATIVE, ignore).to_pylist() == []


def test_an_unknown_zone_is_named():
    with pytest.raises(InputError, match="'Mars/Olympus' is not known"):
        as_text(pa.array([0], pa.timestamp("s", "Mars/Olympus")), Kind.NATIVE, ignore)
