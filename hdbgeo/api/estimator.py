"""A scikit-learn style estimator that does not need scikit-learn."""

import inspect
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hdbgeo.api.arrays import observe_matrix
from hdbgeo.api.calling import calling
from hdbgeo.api.clustering import Clustering
from hdbgeo.api.hierarchy import Hierarchy
from hdbgeo.arrays import Int64s
from hdbgeo.errors import ParameterError
from hdbgeo.parameters import DEFAULT_MIN_PTS, check_parameters
from hdbgeo.pipeline import find_clusters


class HDBSCAN:
    """HDBSCAN that never splits a cluster at or below `eps`.

    `metric` is "haversine" (columns latitude and longitude, in degrees; lengths in metres),
    "euclidean" or "precomputed". The other parameters are those of `hdbgeo.cluster`, except that
    `eps` defaults to 0 unless the metric is haversine.

    `fit` sets `labels_`, `probabilities_`, `outlier_scores_`, the whole result `clustering_`, and
    `hierarchy_`, which is None unless the algorithm is "hdbscan".
    """

    def __init__(
        self,
        min_pts: int = DEFAULT_MIN_PTS,
        *,
        min_cluster_size: int | None = None,
        eps: float | str | None = None,
        max_eps: float | str | None = None,
        selection: str | None = None,
        metric: str = "haversine",
        algorithm: str = "hdbscan",
        xi: float | None = None,
        center: str = "median",
        keep_round: bool = False,
        threads: int | None = None,
    ) -> None:
        self.min_pts = min_pts
        self.min_cluster_size = min_cluster_size
        self.eps = eps
        self.max_eps = max_eps
        self.selection = selection
        self.metric = metric
        self.algorithm = algorithm
        self.xi = xi
        self.center = center
        self.keep_round = keep_round
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        given = self.get_params()
        threads, keep_round = given.pop("threads"), given.pop("keep_round")
        parameters = check_parameters(**given)
        with calling(threads) as warn:
            observations = observe_matrix(X, self.metric, sample_weight, keep_round, warn)
            result = find_clusters(observations, parameters, warn, keep_tree=True)
        self.hierarchy_ = result.tree and Hierarchy(observations, result.tree, parameters, threads)
        self.clustering_ = clustering = Clustering(result, threads)
        self.labels_, self.probabilities_ = clustering.labels, clustering.probabilities
        self.outlier_scores_ = clustering.outlier_scores
        self.n_features_in_ = np.asarray(X).shape[1]
        return self

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Int64s:
        return self.fit(X, sample_weight=sample_weight).labels_

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params():
            raise ParameterError(f"HDBSCAN has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k].default)
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        is_given = self.metric == "precomputed"
        inputs = InputTags(pairwise=is_given, positive_only=is_given)
        return Tags("clusterer", TargetTags(required=False), input_tags=inputs)
