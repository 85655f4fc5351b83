"""Plots that show where points are. What would share a pixel is drawn once."""

import math
from typing import TYPE_CHECKING

import numpy as np

from hdbgeo.core.cloud import Cloud
from hdbgeo.core.forest import Edges
from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.sphere import embed, to_degrees
from hdbgeo.errors import ParameterError
from hdbgeo.native.kernel import Array
from hdbgeo.render.figures import INK, NOISE_COLOUR, PALETTE, colours, in_units, lowest_shown
from hdbgeo.wording import counted, describe

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIXELS = 1500
_MOST_VECTOR_MARKS = 5000
_COLOUR_STEPS = 24


def plane(cloud: Cloud) -> tuple[Array, Array]:
    """Metres east and north of the middle, true in distance and bearing from there."""
    if cloud.matrix is not None:
        raise ParameterError("given distances have no positions to draw")
    if cloud.coordinates is not None:
        axes = cloud.coordinates.T * (cloud.scale.step * cloud.scale.steps_per_unit)
        return axes[0], axes[1] if len(axes) > 1 else np.zeros(cloud.rows)
    vectors = embed(*cloud.keys)[:, :3]
    lat, lon = np.radians(to_degrees(*vectors.sum(0)))
    right = np.array([-np.sin(lon), np.cos(lon), 0])
    up = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    east, north = vectors @ right, vectors @ np.cross(up, right)
    sine = np.maximum(np.hypot(east, north), 1e-300)
    stretch = EARTH_RADIUS_M * (np.arctan2(sine, vectors @ up) / sine)
    return east * stretch, north * stretch


def _pixels(x: Array, y: Array) -> Array:
    if len(x) <= _MOST_VECTOR_MARKS:
        return np.arange(len(x))
    size = max(np.ptp(x), np.ptp(y)) / _PIXELS or 1
    return ((x - x.min()) / size).astype(int) * (_PIXELS + 1) + ((y - y.min()) / size).astype(int)


def draw_clusters(ax: "Axes", cloud: Cloud, labels: Array, title: str = "") -> "Axes":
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
    from matplotlib.colors import LogNorm

    (x, y), (a, b, distance) = plane(cloud), edges
    low = lowest_shown(distance)
    scale = ScalarMappable(LogNorm(low, distance.max(initial=2 * low)), "viridis_r")
    pixel = _pixels(x, y)
    shown = np.unique(pixel[a] * (pixel.max(initial=0) + 1) + pixel[b], return_index=True)[1]
    many = len(shown) > _MOST_VECTOR_MARKS
    step = np.rint(np.asarray(scale.norm(np.maximum(distance[shown], low))) * _COLOUR_STEPS)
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
    ax.figure.colorbar(scale, ax=ax, label=in_units("mutual reachability", cloud), format="%g")
    _frame(ax, cloud, x, y, "Minimum spanning tree")
    return ax


def _frame(ax: "Axes", cloud: Cloud, x: Array, y: Array, title: str) -> None:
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
        power = 10 ** math.floor(math.log10(wanted))
        length = max(step * power for step in (1, 2, 5) if step * power <= wanted * 1.001)
        bar = AnchoredSizeBar(ax.transData, length, describe(length), "lower right", color=INK,
                              frameon=False, size_vertical=length / 40)  # fmt: skip
        ax.add_artist(bar)
