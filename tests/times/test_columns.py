"""Which columns give the hours of a stop's counts."""

import pandas
import pytest

import hdbgeo

START, END = "2026-03-14 10:50:00", "2026-03-14 12:10:00"
POINT = {"lat": 47.12345, "lon": 8.12345}
TRIP = {"start_lat": 47.12345, "start_lon": 8.12345, "end_lat": 47.22345, "end_lon": 8.22345}
CLOCKS = {"date": "2026-03-14", "start_time": "10:50", "end_time": "12:10"}


def hours(row, **options):
    counts = hdbgeo.find_stops(pandas.DataFrame([row] * 4), **options).counts
    assert set(map(str, counts.date)) == {"2026-03-14"}
    return sorted(counts.hour.dropna())


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (POINT | {"tst": 1773485400}, [10]),
        (POINT | {"column_2": START}, [10]),
        (POINT | {"date": "2026-03-14", "hour": 10}, [10]),
        (POINT | {"date": "2026-03-14"}, []),
        (TRIP | {"starttime": START, "stoptime": END}, [10, 12]),
        (
            TRIP | {"created_date": "2026-03-01 01:00", "started_on": START, "completed_on": END},
            [10, 12],
        ),
        (TRIP | CLOCKS, [10, 12]),
    ],
)
def test_found_by_name_or_content(row, expected):
    assert hours(row) == expected


def test_both_ends_named_with_one_date():
    assert hours(TRIP | CLOCKS, time="date,start_time", end_time="date,end_time") == [10, 12]


def test_a_time_that_is_mostly_placeholders_still_counts():
    frame = pandas.DataFrame([POINT | {"time": time} for time in [0] * 6 + [1773485400] * 2])
    assert hdbgeo.find_stops(frame).counts["count"].tolist() == [2]


def test_an_unreadable_time_is_named():
    with pytest.warns(hdbgeo.HdbgeoWarning, match="'time' is not used, as 'half past ten'"):
        hdbgeo.find_stops(pandas.DataFrame([POINT | {"time": "half past ten"}] * 4))
