"""A scikit-learn style estimator that does not need scikit-learn."""

import inspect
from typing import Any, Self

from numpy.typing import ArrayLike

from hdbgeo.api.algorithms import run_keeping_tree
from hdbgeo.api.arrays import metric_cloud
from hdbgeo.errors import ParameterError
from hdbgeo.native.kernel import Array
from hdbgeo.parameters import DEFAULT_MIN_PTS, check_parameters, check_threads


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
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        given = self.get_params()
        threads = check_threads(given.pop("threads"))
        parameters = check_parameters(**given)
        cloud = metric_cloud(X, self.metric, sample_weight)
        result, tree = run_keeping_tree(cloud, parameters, threads)
        self.hierarchy_, self.clustering_ = tree, result
        self.labels_, self.probabilities_ = result.labels, result.probabilities
        self.outlier_scores_ = result.outlier_scores
        data = cloud.coordinates if cloud.matrix is None else cloud.matrix
        self.n_features_in_ = 2 if data is None else data.shape[1]
        return self

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Array:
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

        inputs = InputTags(pairwise=self.metric == "precomputed")
        return Tags("clusterer", TargetTags(required=False), input_tags=inputs)
