"""What all plots share: axes, colours, units and saving."""

import io
import math
from typing import TYPE_CHECKING, Literal

import numpy as np

from hdbgeo.arrays import Floats, Integers
from hdbgeo.core.cloud import Cloud
from hdbgeo.errors import require_extra

require_extra("matplotlib", "plot")

import matplotlib  # noqa: E402
from matplotlib.ticker import LogLocator, NullLocator  # noqa: E402

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

FOOT_DECADES = 0.3  # the room for the linear part of a logarithmic scale
NOISE_COLOUR = "#b8b8b8"
INK = "#33475b"
ACCENT = "#d1342f"
PALETTE = (
    "#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#bcbd22",
    "#17becf", "#393b79", "#e7ba52",
)  # fmt: skip


def axes_or_new(ax: "Axes | None") -> "Axes":
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


def colours(labels: Integers) -> Integers:
    """An index into the palette, and one past its end for noise."""
    return np.where(labels < 0, len(PALETTE), labels % len(PALETTE))


def in_units(what: str, cloud: Cloud) -> str:
    return f"{what} (m)" if cloud.scale.spherical else what


def distance_axis(ax: "Axes", label: str, linear_to: float, top: float) -> None:
    """A logarithmic y axis, but for a short linear foot: many distances are exactly 0."""
    ax.set_yscale("symlog", linthresh=linear_to, linscale=FOOT_DECADES)
    ax.set_ylim(-linear_to / 8, top)  # a line at 0 stays clear of the frame
    mark_distances(ax.yaxis, linear_to, top)
    ax.set_ylabel(label)
    ax.spines[["top", "right"]].set_visible(False)


def mark_distances(axis: "Axis", linear_to: float, top: float) -> None:
    ticks = LogLocator(subs=(1, 2, 5) if top < 2000 * linear_to else (1,), numticks=20)
    shown = [tick for tick in ticks.tick_values(linear_to, top) if linear_to <= tick * 1.001 <= top]
    axis.set_ticks([0, *shown], [f"{tick:,.10g}" for tick in [0, *shown]])
    axis.set_minor_locator(NullLocator())


def mark_eps(
    ax: "Axes", eps: float, cloud: Cloud, corner: Literal["upper left", "lower left"] = "upper left"
) -> None:
    if eps > 0:
        label = f"eps = {eps:g}{' m' * cloud.scale.spherical}"
        ax.axhline(eps, color=ACCENT, linestyle="--", linewidth=1, label=label)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc=corner)


def distance_range(distances: Floats, eps: float = 0.0) -> tuple[float, float]:
    """Where a scale for these turns from linear to logarithmic, and where it ends."""
    positive = distances[(distances > 0) & (distances < np.inf)]
    marks = [np.quantile(positive, 0.002), positive.max()] if len(positive) else []
    marks = [*marks, *([eps] if eps > 0 else [])] or [1.0]
    return round_down(min(marks)), 1.5 * max(marks)


def round_down(length: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(length))
    return max(step * power for step in (1, 2, 5) if step * power <= length * 1.001)


def picture_bytes(figure: "Figure", picture: str) -> bytes:
    """The same figure gives the same bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(picture)
    memory = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "hdbgeo"}):
        figure.savefig(memory, format=picture, dpi=130, metadata=undated)
    return memory.getvalue()
