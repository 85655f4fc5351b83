from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import hdbgeo as library
from benchmarks.shapes import rides
from hdbgeo.core.cloud import on_sphere
from hdbgeo.parameters import check_parameters
from hdbgeo.render import KINDS
from hdbgeo.render.figures import picture_bytes
from hdbgeo.render.places import plane
from hdbgeo.render.plots import figure_of
from hdbgeo.render.trees import draw_dendrogram
from hdbgeo.render.view import check_view
from tests.places import ORIGINS, SAMPLE, along_parallel, around
from tests.program import hdbgeo


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("town", "max_eps"),
    [
        (along_parallel([]), None),
        (along_parallel([0] * 9), None),
        (along_parallel([0, 99]), 9),
        (rides(8000, 1), 25),
    ],
    ids=["empty", "one position", "no links", "town"],
)
def test_every_kind_draws_any_data(kind, town, max_eps):
    figure = figure_of(kind, on_sphere(*town), check_parameters(max_eps=max_eps), None)
    assert picture_bytes(figure, "png").startswith(b"\x89PNG") and figure.axes[0].get_title()


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_command_writes_the_format_of_the_name(name, start):
    hdbgeo("plot", "condensed-tree", SAMPLE / "pickups.csv", "-o", name)
    assert Path(name).read_bytes().startswith(start)


def test_plots_go_on_the_callers_axes_in_metres():
    tree = library.hierarchy(*along_parallel([0, 1, 2, 100, 101, 102]), min_pts=3)
    places, branches = Figure().subplots(1, 2)
    assert tree.plot("clusters", places) is places and places.get_aspect() == 1
    assert np.ptp(np.concatenate([line.get_xdata() for line in places.lines])) == pytest.approx(102)
    tree.plot("condensed-tree", branches, eps="7m")
    assert branches.lines[-1].get_ydata() == [7, 7] and "2 of 2 clusters" in branches.get_title()


# Two heaps of duplicates, whose core distances are 0, and as many points that lie 10 m apart.
HEAPS = along_parallel([0] * 10 + [500] * 10 + list(range(1000, 1200, 10)))


def heights_in(ax):
    drawn = [line.get_ydata() for line in ax.lines]
    drawn += [patch.get_data().values for patch in ax.patches]
    drawn += [path.vertices[:, 1] for shape in ax.collections for path in shape.get_paths()]
    return np.concatenate(drawn)


@pytest.mark.parametrize("kind", ["k-distance", "reachability", "dendrogram", "condensed-tree"])
def test_a_distance_of_0_is_drawn_at_0(kind):
    ax = library.hierarchy(*HEAPS).plot(kind, Figure().subplots(), eps=0)
    assert heights_in(ax).min() == 0 and ax.get_ylim()[0] < 0
    assert ax.get_yticklabels()[0].get_text() == "0" and heights_in(ax).max() <= ax.get_ylim()[1]


def test_core_distances_are_drawn_by_their_share_of_the_points():
    tree = library.hierarchy(*along_parallel([0, 100, 110, 120, 130]), weight=[12, 1, 1, 1, 1])
    share, metres = tree.plot("k-distance", Figure().subplots()).lines[0].get_data()
    assert (metres[share < 75] == 0).all() and (metres[share > 75] >= 20).all()


def test_the_colours_of_the_spanning_tree_start_at_0():
    ax = library.hierarchy(*HEAPS).plot("mst", Figure().subplots())
    assert ax.figure.axes[1].get_ylim()[0] == 0


def test_the_dendrogram_sets_apart_what_is_never_linked():
    tree = library.hierarchy(*HEAPS, max_eps=40)
    links = len(tree.spanning_tree()["a"])
    ax = draw_dendrogram(Figure().subplots(), tree._tree.cloud, tree.linkage(), 0, links)
    dotted = [line for line in ax.lines if line.get_linestyle() == ":" and len(line.get_ydata())]
    assert len(dotted) == 2 and ax.get_legend().get_texts()[0].get_text() == "never linked"


@pytest.mark.parametrize("origin", ORIGINS)
def test_the_plane_is_true_anywhere(origin):
    east, north = np.array([[-30, 30, 0, 0, 0.1, -0.1], [0, 0, -40, 40, 0, 0]])
    x, y = plane(on_sphere(*around(origin, east, north)))
    np.testing.assert_allclose(np.hypot(x, y), np.hypot(east, north), atol=1e-3)
    assert np.hypot(x[1] - x[3], y[1] - y[3]) == pytest.approx(50, abs=1e-3)


def test_the_plane_has_a_place_for_the_antipode():
    x, y = plane(on_sphere(np.array([40.0, 40, -40]), np.array([10.0, 10, -170])))
    assert np.hypot(x, y) == pytest.approx([0, 0, 20_015_114], abs=1)


@pytest.mark.parametrize("kind", ["clusters", "mst", "compare"])
def test_a_plot_can_be_limited_to_the_surroundings_of_a_place(kind):
    cloud = on_sphere(*along_parallel([0, 1, 2, 3, 50, 51, 52, 53, 9000, 9001, 9002, 9003]))
    figure = figure_of(kind, cloud, check_parameters(), None, check_view("10,20", "100m"))
    assert 53 < np.ptp(figure.axes[0].get_xlim()) < 200
    with pytest.raises(library.InputError, match="The nearest is 111"):
        figure_of(kind, cloud, check_parameters(), None, check_view((11, 20), None))
