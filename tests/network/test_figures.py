"""Figures for each stop, against plain Python."""

import numpy as np

from hdbgeo.network import figures
from hdbgeo.times.moments import Times


def test_days_are_counted_once_across_shares_of_the_points(monkeypatch):
    monkeypatch.setattr(figures, "_POINTS_AT_ONCE", 7)
    rng = np.random.default_rng(0)
    stop_of = rng.integers(-1, 4, 60, np.int32)
    days = rng.choice([-690_000, -1, 0, 20_000, 2_800_000, np.nan], 60)
    found = figures.count_days(stop_of, 5, Times(days * 86_400 + 5, np.full(60, np.nan)))
    dated = ~np.isnan(days)
    assert found.tolist() == [len(set(days[dated & (stop_of == stop)])) for stop in range(5)]
