"""Find stops in GPS points with HDBSCAN(ε̂): HDBSCAN that never splits a cluster below a distance.

>>> hdbgeo.cluster(lat, lon, min_pts=4, eps=5).labels
"""

import importlib
from typing import TYPE_CHECKING, Any

from hdbgeo.errors import HdbgeoError, InputError, ParameterError

if TYPE_CHECKING:
    from hdbgeo.api.clustering import Centroids, Clustering
    from hdbgeo.api.estimator import HDBSCAN
    from hdbgeo.api.frames import cluster_frame
    from hdbgeo.api.functions import Snapped, cluster, hierarchy, snap
    from hdbgeo.api.hierarchy import Hierarchy

__version__ = "0.1.0"
__all__ = [
    "HDBSCAN", "Centroids", "Clustering", "HdbgeoError", "Hierarchy", "InputError",
    "ParameterError", "Snapped", "cluster", "cluster_frame", "hierarchy", "snap",
]  # fmt: skip

# Imported on first use, so that `hdbgeo --help` does not wait for NumPy.
_MODULES = {
    "Centroids": "clustering",
    "Clustering": "clustering",
    "HDBSCAN": "estimator",
    "Hierarchy": "hierarchy",
    "Snapped": "functions",
    "cluster": "functions",
    "cluster_frame": "frames",
    "hierarchy": "functions",
    "snap": "functions",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hdbgeo' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hdbgeo.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
