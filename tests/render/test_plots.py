from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import hdbgeo as library
from benchmarks.shapes import rides
from hdbgeo.api.plots import figure_of
from hdbgeo.core.cloud import on_sphere
from hdbgeo.parameters import check_parameters
from hdbgeo.render import KINDS
from hdbgeo.render.figures import picture_bytes
from tests.places import SAMPLE, along_parallel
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
