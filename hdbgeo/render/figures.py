"""What all plots share: axes, colours, units and saving."""

import io
from typing import TYPE_CHECKING, Literal

import numpy as np

from hdbgeo.core.cloud import Cloud
from hdbgeo.errors import require_extra
from hdbgeo.native.kernel import Array

require_extra("matplotlib", "plot")

import matplotlib  # noqa: E402
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter  # noqa: E402

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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


def colours(labels: Array) -> Array:
    """An index into the palette, and one past its end for noise."""
    return np.where(labels < 0, len(PALETTE), labels % len(PALETTE))


def in_units(what: str, cloud: Cloud) -> str:
    return f"{what} (m)" if cloud.scale.spherical else what


def logarithmic_y(ax: "Axes", label: str) -> None:
    ax.set_yscale("log")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    low, high = ax.get_ylim()
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 2000 * low else (1,)))
    ax.yaxis.set_minor_formatter(NullFormatter())
    ax.set_ylabel(label)
    ax.spines[["top", "right"]].set_visible(False)


def mark_eps(
    ax: "Axes", eps: float, cloud: Cloud, corner: Literal["upper left", "lower left"] = "upper left"
) -> None:
    if eps > 0:
        label = f"eps = {eps:g}{' m' * cloud.scale.spherical}"
        ax.axhline(eps, color=ACCENT, linestyle="--", linewidth=1, label=label)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc=corner)


def lowest_shown(distances: Array) -> float:
    """Where to put zeros, which a logarithmic axis cannot show."""
    positive = distances[(distances > 0) & (distances < np.inf)]
    return float(np.quantile(positive, 0.002)) / 1.5 if len(positive) else 1.0


def picture_bytes(figure: "Figure", picture: str) -> bytes:
    """The same figure gives the same bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(picture)
    memory = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "hdbgeo"}):
        figure.savefig(memory, format=picture, dpi=130, metadata=undated)
    return memory.getvalue()
