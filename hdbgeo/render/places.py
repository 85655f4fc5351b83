"""Plots that show where points are. What would share a pixel is drawn once."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pyproj

from hdbgeo.arrays import Floats, Int64s, Integers
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.forest import Edges
from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.sphere import embed, to_degrees
from hdbgeo.errors import ParameterError
from hdbgeo.render.figures import (
    FOOT_DECADES,
    INK,
    NOISE_COLOUR,
    PALETTE,
    colours,
    distance_range,
    in_units,
    mark_distances,
    round_down,
)
from hdbgeo.wording import counted, describe

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIXELS = 1500
_MOST_VECTOR_MARKS = 5000
_COLOUR_STEPS = 24


def plane(cloud: Cloud) -> tuple[Floats, Floats]:
    """Metres east and north of the middle, true in distance and bearing from there."""
    if cloud.matrix is not None:
        raise ParameterError("given distances have no positions to draw")
    if cloud.coordinates is not None:
        axes = cloud.coordinates.T * (cloud.scale.step * cloud.scale.steps_per_unit)
        return axes[0], axes[1] if len(axes) > 1 else np.zeros(cloud.rows)
    lat, lon = cloud.keys
    middle_lat, middle_lon = map(float, to_degrees(*embed(lat, lon)[:, :3].sum(0)))
    project = pyproj.Proj(proj="aeqd", lat_0=middle_lat, lon_0=middle_lon, R=EARTH_RADIUS_M)
    east, north = np.reshape(project(lon, lat), (2, -1))
    # The middle's antipode lies in every direction, so PROJ gives it none.
    opposite = np.isinf(east)
    east[opposite], north[opposite] = math.pi * EARTH_RADIUS_M, 0
    return east, north


def _pixels(x: Floats, y: Floats) -> Int64s:
    if len(x) <= _MOST_VECTOR_MARKS:
        return np.arange(len(x))
    size = max(np.ptp(x), np.ptp(y)) / _PIXELS or 1
    return ((x - x.min()) / size).astype(int) * (_PIXELS + 1) + ((y - y.min()) / size).astype(int)


def draw_clusters(ax: "Axes", cloud: Cloud, labels: Integers, title: str = "") -> "Axes":
    x, y = plane(cloud)
    pixel, colour = _pixels(x, y), colours(labels)
    on_top = np.full(pixel.max(initial=0) + 1, -1)
    for rows in np.flatnonzero(labels < 0), np.flatnonzero(labels >= 0):
        on_top[pixel[rows]] = rows
    shown = on_top[on_top >= 0]
    size = float(np.clip(220 / math.sqrt(len(shown) + 1), 0.9, 5))
    for index, name in reversed(list(enumerate([*PALETTE, NOISE_COLOUR]))):
        rows = shown[colour[shown] == index]
        ax.plot(x[rows], y[rows], "o", color=name, markersize=size, markeredgewidth=0,
                rasterized=len(shown) > _MOST_VECTOR_MARKS)  # fmt: skip
    clusters, noise = int(labels.max(initial=-1)) + 1, int(np.count_nonzero(labels < 0))
    counts = f"{counted(clusters, 'cluster')}, {counted(noise, 'noise point')}"
    _frame(ax, cloud, x, y, f"{title}: {counts}" if title else counts)
    return ax


def draw_spanning_tree(ax: "Axes", cloud: Cloud, edges: Edges) -> "Axes":
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import SymLogNorm

    (x, y), (a, b, distance) = plane(cloud), edges
    linear_to, top = distance_range(distance)
    scale = ScalarMappable(SymLogNorm(linear_to, FOOT_DECADES, vmin=0, vmax=top), "viridis_r")
    pixel = _pixels(x, y)
    shown = np.unique(pixel[a] * (pixel.max(initial=0) + 1) + pixel[b], return_index=True)[1]
    many = len(shown) > _MOST_VECTOR_MARKS
    step = np.rint(np.asarray(scale.norm(distance[shown])) * _COLOUR_STEPS)
    for value in np.unique(step)[::-1]:
        chosen = shown[step == value]
        # Lines with gaps are far quicker to draw than a collection of segments.
        for part in np.array_split(chosen, 1 + len(chosen) // 10_000):
            xs, ys = (
                np.column_stack([v[a[part]], v[b[part]], np.full(len(part), np.nan)])
                for v in (x, y)
            )
            ax.plot(xs.ravel(), ys.ravel(), color=scale.cmap(value / _COLOUR_STEPS),
                    linewidth=0.4 if many else 1.1, rasterized=many)  # fmt: skip
    bar = ax.figure.colorbar(scale, ax=ax, label=in_units("mutual reachability", cloud))
    mark_distances(bar.ax.yaxis, linear_to, top)
    _frame(ax, cloud, x, y, "Minimum spanning tree")
    return ax


def _frame(ax: "Axes", cloud: Cloud, x: Floats, y: Floats, title: str) -> None:
    from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

    if len(x):
        ax.update_datalim([(x.min(), y.min()), (x.max(), y.max())])
        ax.autoscale_view()
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_title(title, fontsize=11)
    if not cloud.scale.spherical:
        return
    ax.set(xlabel="east (m)", ylabel="north (m)")
    ax.ticklabel_format(scilimits=(-4, 6))
    if len(x) and (wanted := max(np.ptp(x), np.ptp(y)) / 4) > 0:
        length = round_down(wanted)
        bar = AnchoredSizeBar(ax.transData, length, describe(length), "lower right", color=INK,
                              frameon=False, size_vertical=length / 40)  # fmt: skip
        ax.add_artist(bar)
