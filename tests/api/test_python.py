import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import geopandas
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, is_valid_linkage
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import hdbgeo
from benchmarks.shapes import rides
from hdbgeo.observations import observe
from hdbgeo.tables.native import column_from
from tests import reference
from tests.places import SAMPLE, same_partition, towns


@pytest.mark.parametrize(
    ("lat", "lon", "parameters", "cause"),
    [
        ([1, np.nan], [1, 2], {}, "lat has 1 NaN.*row 1"),
        ([116.3], [39.9], {}, "swapped"),
        ([1], [500], {}, r"lon\[0\] is 500.*degrees"),
        ([1, 2], [1], {}, "length 2"),
        ([[1]], [[1]], {}, "1-dimensional"),
        (["a"], [1], {}, "must hold numbers"),
        ([1], [1], {"weight": [1.5]}, "whole number"),
        ([1], [1], {"by": [1, 2]}, "length 1"),
        ([1], [1], {"eps": 0.00005}, "not degrees or radians"),
        ([1], [1], {"eps": "5 parsecs"}, "not a length"),
        ([1], [1], {"eps": -1}, "not negative"),
        ([1], [1], {"max_eps": 1}, "must not be below"),
        ([1], [1], {"min_pts": 1}, "from 2"),
        ([1], [1], {"min_pts": 10**9}, "100,000"),
        ([1], [1], {"selection": "best"}, "eom, leaf"),
        ([1], [1], {"xi": 0.1}, "does not use xi"),
        ([1], [1], {"algorithm": "optics", "eps": 5}, "does not use eps"),
        ([1], [1], {"threads": 0}, "threads"),
    ],
)
def test_bad_arguments_name_the_cause(lat, lon, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        hdbgeo.cluster(lat, lon, **parameters)


@given(towns(), st.sampled_from([None, 30]), st.sampled_from(["eom", "leaf"]))
def test_a_sweep_says_what_single_runs_do(town, max_eps, selection):
    values = [0, 2, 5, 30]
    tree = pickle.loads(pickle.dumps(hdbgeo.hierarchy(*town, max_eps=max_eps)))
    table, before = tree.sweep(values, selection=selection), None
    for row, eps in enumerate(values):
        result = hdbgeo.cluster(*town, eps=eps, max_eps=max_eps, selection=selection)
        assert (tree.select(eps, selection=selection).labels == result.labels).all()
        assert table["clusters"][row] == result.n_clusters
        assert table["noise"][row] == np.count_nonzero(result.labels[result.usable] < 0)
        assert table["largest"][row] == result.sizes.max(initial=0)
        if result.n_clusters:
            assert table["median_radius_m"][row] == pytest.approx(
                np.median(result.centroids.radius_m), abs=0.01
            )
        if before is not None:
            assert table["agreement"][row] == pytest.approx(
                adjusted_rand_score(before, result.labels)
            )
        before = result.labels


@pytest.mark.parametrize("max_eps", [None, 20])
def test_scipy_cuts_the_linkage_into_dbscan_star(max_eps):
    lat, lon = (angle.round(5) for angle in rides(2000, 1))
    tree = hdbgeo.hierarchy(lat, lon, max_eps=max_eps)
    assert is_valid_linkage(tree.linkage())
    cut = fcluster(tree.linkage(), 5, "distance")
    cut[np.bincount(cut)[cut] < 4] = -1
    assert same_partition(cut, hdbgeo.cluster(lat, lon, algorithm="dbscan-star").labels)
    table = tree.condensed_tree()
    children = table["parent"] >= 0
    assert (table["birth"][children] == table["end"][table["parent"][children]]).all()


def test_all_metrics_agree_on_the_same_points():
    lat, lon = rides(700, 2)
    by_sphere = hdbgeo.HDBSCAN().fit_predict(np.column_stack([lat, lon]))
    matrix = reference.levels_of(lat, lon) * reference.STEP
    assert same_partition(
        by_sphere, hdbgeo.HDBSCAN(eps=5, metric="precomputed").fit_predict(matrix)
    )


@pytest.mark.parametrize(
    ("data", "metric", "cause"),
    [
        ([[0, 1], [2, 0]], "precomputed", "symmetric"),
        ([[0, 1, 2]], "precomputed", "square"),
        ([[0, -1], [-1, 0]], "precomputed", "Negative"),
        ([[1, 2, 3]], "haversine", "two columns"),
        ([[np.inf]], "euclidean", "infinite"),
        ([[-1e308], [1e308]], "euclidean", "extent"),
        (geopandas.pd.DataFrame({"lon": [1], "lat": [2]}), "haversine", "latitude first"),
    ],
)
def test_bad_matrices_name_the_cause(data, metric, cause):
    with pytest.raises(ValueError, match=cause):
        hdbgeo.HDBSCAN(metric=metric).fit(data)


def test_scikit_learn_conventions():
    points = np.random.default_rng(0).normal(size=(200, 2)) + np.repeat([0, 20], 100)[:, None]
    model = clone(hdbgeo.HDBSCAN(metric="euclidean")).set_params(eps=0.5)
    assert repr(model) == "HDBSCAN(eps=0.5, metric='euclidean')"
    assert (
        make_pipeline(StandardScaler(), model).fit_predict(points).tolist() == [0] * 100 + [1] * 100
    )
    weighted = clone(model).fit(points[[0, -1]], sample_weight=[4, 9])
    assert weighted.labels_.tolist() == [1, 0] and weighted.n_features_in_ == 2


def test_a_frame_in_any_system():
    frame = geopandas.read_file(SAMPLE / "pickups.geojson").rename(columns={"ride": "cluster"})
    expected = hdbgeo.cluster(frame.geometry.y[2:], frame.geometry.x[2:], by=frame.place[2:])
    frame = frame.to_crs(2056).set_index(frame.index[::-1])
    frame.iloc[:2, frame.columns.get_loc("geometry")] = [None, shapely.box(0, 0, 1, 1)]
    labeled, centroids = hdbgeo.cluster_frame(frame, by="place")
    assert labeled.crs == centroids.crs == frame.crs
    assert labeled["cluster"][:2].isna().all() and labeled["cluster_1"].equals(frame["cluster"])
    assert labeled["cluster"][2:].tolist() == expected.labels.tolist()
    assert centroids["place"][0] == "station"
    with pytest.raises(ValueError, match="set_crs"):
        hdbgeo.cluster_frame(frame.set_crs(None, allow_override=True))


def test_changing_the_arrays_later_does_not_change_the_centroids():
    lat, lon = map(np.array, rides(500, 1))
    result, expected = hdbgeo.cluster(lat, lon), hdbgeo.cluster(lat, lon).centroids.lat
    lat[:], result.labels[:] = 0, 10**7
    assert (result.centroids.lat == expected).all()


def count_clusters(seed):
    return hdbgeo.cluster(*rides(70_000, seed), threads=2).n_clusters


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks():
    expected = list(map(count_clusters, range(3)))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count_clusters, range(3))) == expected
    with multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork").Pool(
        2
    ) as pool:
        assert pool.map_async(count_clusters, range(3)).get(120) == expected


def test_importing_is_light_and_a_call_changes_nothing_global():
    script = """
import gc, os, signal, sys, threading
state = lambda: (dict(os.environ), gc.isenabled(), signal.getsignal(2), threading.active_count())
before = state()
import hdbgeo
assert "numpy" not in sys.modules
hdbgeo.HDBSCAN().fit([[1, 2]] * 9)
assert state() == before and not {"sklearn", "pyarrow", "pandas"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@parametrize_with_checks([hdbgeo.HDBSCAN(metric="euclidean")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_row_gives_no_observation_one_or_two():
    nothing = np.nan
    starts = np.array([1.0, nothing, 3, nothing]), np.ones(4), None
    ends = np.array([5.0, 6, nothing, nothing]), np.ones(4), None
    observations = observe([starts, ends], np.array([1.0, 2, 3, 4]), column_from("g", list("abab")))
    cloud = observations.cloud
    assert cloud.keys[0].tolist() == [1, 3, 5, 6] and cloud.weights.tolist() == [1, 3, 1, 2]
    assert cloud.groups.tolist() == [0, 0, 0, 1] and observations.rows().tolist() == [0, 2, 0, 1]
    assert observations.per_row(np.arange(4), -1, end=1).tolist() == [2, 3, -1, -1]
