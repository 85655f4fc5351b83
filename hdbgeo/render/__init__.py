"""Pictures: the plots, and the map page."""

KINDS = (
    "clusters", "condensed-tree", "dendrogram", "mst", "reachability", "k-distance",
    "sweep", "compare",
)  # fmt: skip
PICTURES = ("png", "svg", "pdf")
