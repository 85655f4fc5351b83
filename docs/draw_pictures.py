"""Redraws the manual's pictures: the sample's plots, and a chart of the recorded benchmarks."""

import re
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent
SAMPLE = DOCS.parent / "sample_data" / "pickups.csv"
# For each table, a title and the column that holds the ratio.
RACES = {
    "Arrays to labels and scores": ("Labels and scores, against quitefastmst's tree alone", 2),
    "CSV to both GeoJSON files": ("The whole command, against the stock job", 3),
}


def speed_chart():
    page = (DOCS / "performance.md").read_text()
    figure = Figure((11, 3.6), layout="constrained")
    for ax, (heading, (title, at)) in zip(figure.subplots(1, 2), RACES.items(), strict=True):
        table = re.search(rf"### {heading}\n[^|]*((?:\|.*\n)+)", page)[1]
        rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]][::-1]
        bars = ax.barh([row[0].replace("`", "") for row in rows], [float(row[at]) for row in rows])
        ax.bar_label(bars, fmt="%.1f×", padding=3)
        ax.axvline(1, color="black", linewidth=1)
        ax.set_title(title, fontsize=10)
        ax.set_xlabel("times as fast")
        ax.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    (DOCS / "pictures").mkdir(exist_ok=True)
    for kind in "compare", "k-distance", "mst", "condensed-tree", "sweep", "reachability":
        picture = DOCS / "pictures" / f"{kind}.png"
        subprocess.run(
            [sys.executable, "-m", "hdbgeo", "plot", kind, SAMPLE, "-o", picture], check=True
        )
    speed_chart().savefig(DOCS / "pictures" / "speed.png", dpi=110)
