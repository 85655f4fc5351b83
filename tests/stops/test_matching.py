import numpy as np
import pytest

from hdbgeo.registry.matching import Places, match
from tests.places import ORIGINS, around


@pytest.mark.parametrize("origin", ORIGINS)
def test_a_cluster_matches_a_near_stop_of_its_group_or_of_none(origin):
    def places(east, groups):
        lat, lon = around(origin, east, np.zeros(len(east)))
        return Places(lat, lon, np.full(len(lat), 3.0), np.full(len(lat), 9), np.array(groups))

    clusters = places([-2, -2, 100, 200, 300], [0, 1, 1, 0, 0])
    stops = places([2, 3, 104, 200, 313], [1.0, 0.0, -1.0, 2.0, 0.0])
    assert match(clusters, stops, {}).stop_of.tolist() == [1, 0, 2, -1, -1]
    assert match(clusters, places([], []), {}).stop_of.tolist() == [-1] * 5
    assert match(places([], []), stops, {}).best_cluster.tolist() == [-1] * 5
