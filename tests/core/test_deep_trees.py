"""Exactness on box trees as deep as real inputs make, in several blocks and on several threads."""

import functools

import numpy as np
import pytest
import quitefastmst
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.cluster import OPTICS

import hdbgeo
from benchmarks.shapes import rides
from hdbgeo.core import merging
from hdbgeo.core.boxtree import LEAVES_PER_CHUNK, build_tree
from hdbgeo.core.cloud import on_sphere
from hdbgeo.core.optics import optics_order
from tests import reference
from tests.core.test_against_reference import check
from tests.native.modes import too_large_for_plain
from tests.places import all_of, around, same_partition

THREADS = 3


def depth_of(lat, lon):
    """The most items on a path from the root to a leaf."""
    tree = build_tree(on_sphere(lat, lon).sites())
    depth = np.ones(len(tree.first), int)
    for node in range(tree.leaves, len(depth)):
        depth[node] = 1 + depth[tree.first[node] : tree.stop[node]].max()
    return depth[-1]


@functools.cache
def nested_town(origin):
    """Clumps at every scale from microns to continents: a deep tree from few points."""
    rng = np.random.default_rng(5)
    scale = np.geomspace(1e-6, 2e7, 170).repeat(3)
    east, north = (rng.normal(size=(2, 170)).repeat(3, 1) + rng.normal(0, 0.3, (2, 510))) * scale
    lat, lon = around(origin, east, north)
    assert depth_of(lat, lon) >= 6
    return lat, lon, reference.levels_of(lat, lon), list(zip(lat, lon, strict=True))


@functools.cache
def nested_hybrid(origin, *parameters):
    return reference.hybrid(*nested_town(origin)[2:], *parameters)


@pytest.mark.usefixtures("blocks")
@pytest.mark.parametrize(
    ("origin", "min_pts", "eps", "max_eps"),
    [((0, 45), 3, 0, None), ((10, 180), 4, 1, 5000), ((-33.4, -70.6), 45, 0.01, None)],
)
def test_hybrid(origin, min_pts, eps, max_eps):
    lat, lon, _, _ = nested_town(origin)
    result = hdbgeo.cluster(
        lat, lon, min_pts=min_pts, min_cluster_size=3, eps=eps, max_eps=max_eps, threads=THREADS
    )
    expected = nested_hybrid(origin, min_pts, 3, round(eps * 1e4), max_eps and max_eps * 10_000)
    check(result, expected, reference.STEP)


@pytest.mark.usefixtures("blocks")
def test_dbscan_and_snapping():
    lat, lon, levels, keys = nested_town((-33.4, -70.6))
    labels = hdbgeo.cluster(lat, lon, eps=0.02, algorithm="dbscan", threads=THREADS).labels
    np.testing.assert_array_equal(labels, reference.dbscan(levels, keys, 4, 200))
    asking = lat - 1e-6, lon
    np.testing.assert_allclose(
        hdbgeo.snap(*asking, lat, lon, threads=THREADS).distance_m,
        reference.haversine(*asking, lat, lon).min(1),
        rtol=0, atol=0.51e-4,
    )  # fmt: skip


@pytest.mark.filterwarnings("ignore")
def test_optics():
    lat, lon, levels, _ = nested_town((-33.4, -70.6))
    order = np.lexsort((lon, lat))
    peer = OPTICS(min_samples=4, metric="precomputed").fit(levels[np.ix_(order, order)])
    ordering = optics_order(on_sphere(lat, lon), 4, np.inf)
    np.testing.assert_array_equal(np.argsort(ordering.of_row[order]), peer.ordering_)
    np.testing.assert_allclose(ordering.reach, peer.reachability_[peer.ordering_], rtol=1e-12)


@too_large_for_plain
@pytest.mark.parametrize("min_pts", [4, 45])
def test_200_000_rides_in_blocks_of_the_real_size(min_pts, monkeypatch):
    lat, lon = map(np.array, rides(200_000, 1))
    boxes = build_tree(on_sphere(lat, lon).sites())
    assert depth_of(lat, lon) >= 6
    assert boxes.leaves > 4 * LEAVES_PER_CHUNK and len(boxes.x) > 4 * merging.SITES_PER_BLOCK
    tree = hdbgeo.hierarchy(lat, lon, min_pts=min_pts, threads=THREADS)

    vectors = reference.vectors(lat, lon)
    cores = reference.arcs(KDTree(vectors).query(vectors, [min_pts])[0][:, 0])
    np.testing.assert_allclose(tree.core_distances(), cores, rtol=0, atol=0.51e-4)
    chords, ends = quitefastmst.mst_euclid(vectors, M=min_pts - 1)[:2]
    lengths = reference.arcs(chords)
    ours = tree.spanning_tree()["distance"]
    np.testing.assert_allclose(ours, np.sort(lengths), rtol=0, atol=0.51e-4)

    # Condensing and selecting: with its ceiling at eps, the hybrid is a cut through that tree.
    a, b = ends[np.rint(lengths / reference.STEP) <= 50_000].T
    part = connected_components(coo_array((np.ones(len(a)), (a, b)), (len(lat),) * 2))[1]
    part[np.bincount(part)[part] < min_pts] = -1
    cut = hdbgeo.cluster(lat, lon, min_pts=min_pts, eps=5, max_eps=5, threads=THREADS)
    assert same_partition(cut.labels, part)

    monkeypatch.setattr(merging, "SITES_PER_BLOCK", len(lat))  # no gates: one pass, in order
    in_one_block = hdbgeo.hierarchy(lat, lon, min_pts=min_pts, threads=1).select(0)
    np.testing.assert_equal(all_of(tree.select(0)), all_of(in_one_block))
