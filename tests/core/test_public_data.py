import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import quitefastmst
from scipy.spatial import KDTree
from sklearn.cluster import HDBSCAN as PeerHDBSCAN
from sklearn.cluster import OPTICS
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

import hdbgeo
from tests import reference
from tests.native.modes import too_large_for_plain
from tests.places import SAMPLE, public, same_partition


def columns(path, *names):
    table = pq.read_table(path) if path.suffix == ".parquet" else pyarrow.csv.read_csv(path)
    return [table[name].to_numpy() for name in names]


def counts(result):
    return result.n_clusters, np.count_nonzero(result.labels < 0)


def test_the_papers_gps_sample():
    lat, lon, published = columns(public("paper/gps_sample.csv"), "lat", "lon", "published_cluster")
    tree = hdbgeo.hierarchy(lat, lon)
    table = tree.sweep([0, 1, 2, 3, 5, 10, 15, 25])
    assert table["clusters"].tolist() == [184, 50, 17, 16, 16, 10, 8, 7]
    assert table["noise"].tolist() == [1241, 364, 128, 34, 34, 20, 7, 0]
    assert table["eps_m"][table["steady"]].tolist() == [5]
    result = tree.select(5)
    assert result.sizes.tolist() == [2592, 39, 30, 16, 14, 13, 11, 11, 9, 8, 7, 7, 7, 5, 4, 4]
    members = result.labels >= 0
    assert adjusted_rand_score(published[members], result.labels[members]) == 1
    assert (tree.select(5, selection="leaf").labels == result.labels).all()
    assert tree.select(3, selection="leaf").n_clusters == 20
    assert counts(hdbgeo.cluster(lat, lon, algorithm="dbscan-star")) == (12, 99)


@too_large_for_plain
def test_the_papers_synthetic_set():
    x, y, truth = columns(public("paper/ds1.csv"), "x", "y", "label")

    def score(min_pts=5, **parameters):
        model = hdbgeo.HDBSCAN(min_pts, min_cluster_size=4, metric="euclidean", **parameters)
        labels = model.fit_predict(np.column_stack([x, y]))
        return round(adjusted_rand_score(truth, labels), 2), round((labels >= 0).mean(), 2), labels

    def perfect(**parameters):
        tried = np.arange(1, 50) / 100
        return [
            eps for eps in tried if adjusted_rand_score(truth, score(eps=eps, **parameters)[2]) == 1
        ]

    # The file has nine decimals, so a step of 1e-9 of the extent splits some ties. Rounding the
    # distances further restores them, and moves four points.
    assert score()[:2] == (0.30, 0.73)
    tied = np.hypot(x[:, None] - x, y[:, None] - y).round(7)
    labels = hdbgeo.HDBSCAN(5, min_cluster_size=4, metric="precomputed").fit_predict(tied)
    assert np.round([adjusted_rand_score(truth, labels), (labels >= 0).mean()], 2).tolist() == [
        0.29,
        0.71,
    ]
    assert perfect() == [n / 100 for n in range(10, 39)]
    assert perfect(algorithm="dbscan-star") == [n / 100 for n in range(34, 39)]
    # scikit-learn gives 0.12 or 0.13 here, by the order of the rows.
    *scores, labels = score(4, algorithm="optics")
    assert scores == [0.13, 0.74]
    order = np.lexsort((y, x))
    levels = np.rint(
        np.hypot(x[:, None] - x, y[:, None] - y) / np.hypot(np.ptp(x), np.ptp(y)) * 1e9
    )
    with np.errstate(divide="ignore"):
        peer = OPTICS(min_samples=4, metric="precomputed").fit_predict(levels[np.ix_(order, order)])
    assert same_partition(labels[order], peer)


@pytest.mark.parametrize("min_pts", [4, 60])
@pytest.mark.parametrize(
    "name",
    [
        "santiago_taxi_pickups",
        "austin_bus_pings",
        "nyc_yellow_pickups",
        "geonames_cities500",
        "earthquakes_m55",
    ],
)
@too_large_for_plain
def test_the_spanning_tree_equals_quitefastmsts(name, min_pts):
    lat, lon = (
        np.float64(c[:: 1 if min_pts == 4 else 5])
        for c in columns(public(f"real/{name}.parquet"), "lat", "lon")
    )
    vectors = reference.vectors(lat, lon)
    chords = np.sort(quitefastmst.mst_euclid(vectors, M=min_pts - 1)[0])
    tree = hdbgeo.hierarchy(lat, lon, min_pts=min_pts, keep_round=True)
    arcs = reference.arcs(chords)
    np.testing.assert_allclose(tree.spanning_tree()["distance"], arcs, rtol=0, atol=0.51e-4)
    cores = reference.arcs(KDTree(vectors).query(vectors, [min_pts])[0][:, 0])
    np.testing.assert_allclose(tree.core_distances(), cores, rtol=0, atol=0.51e-4)


@pytest.mark.parametrize(
    "name", ["3-spiral", "aggregation", "cluto-t4-8k", "compound", "flame", "jain"]
)
@too_large_for_plain
def test_planar_sets_agree_with_scikit_learn_but_for_ties(name):
    points = np.column_stack(columns(public(f"labelled/{name}.csv"), "x", "y"))
    ours = hdbgeo.HDBSCAN(5, min_cluster_size=15, metric="euclidean").fit_predict(points)
    theirs = PeerHDBSCAN(min_cluster_size=15, min_samples=5, copy=True).fit_predict(points)
    assert adjusted_rand_score(ours, theirs) > 0.95


@pytest.mark.parametrize(
    ("points", "truth"),
    [
        make_moons(500, noise=0.05, random_state=0),
        make_blobs(600, centers=[[0, 0], [5, 5], [0, 9]], cluster_std=0.5, random_state=0),
    ],
)
def test_moons_and_blobs(points, truth):
    labels = hdbgeo.HDBSCAN(4, eps=0.2, min_cluster_size=10, metric="euclidean").fit_predict(points)
    assert adjusted_rand_score(truth, labels) == 1


def test_on_the_sample_only_the_hybrid_finds_each_place_once():
    lat, lon, place = columns(SAMPLE / "pickups.csv", "lat", "lon", "place")

    def clusters_by_place(**parameters):
        labels = hdbgeo.cluster(lat, lon, **parameters).labels
        return {
            name: len(set(labels[place == name]) - {-1}) for name in set(place) - {"street hail"}
        }

    assert clusters_by_place(eps=0)["station"] == 9
    assert list(clusters_by_place(algorithm="dbscan-star").values()).count(0) == 6
    assert set(clusters_by_place().values()) == {1}
