"""Checks the arrays that callers pass, and makes observations of them."""

import re
from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hdbgeo.arrays import Floats
from hdbgeo.core import cloud
from hdbgeo.errors import InputError, InputTypeError, Warn
from hdbgeo.observations import Observations, check_size, is_weight, observe
from hdbgeo.positions.placeholders import drop_no_fixes
from hdbgeo.positions.problems import count_problems, unusable_warning


def observe_arrays(
    lat: ArrayLike,
    lon: ArrayLike,
    weight: ArrayLike | None,
    by: ArrayLike | None,
    keep_round: bool,
    warn: Warn,
) -> Observations:
    lat, lon = degrees(lat, lon)
    weights, group = _weights(weight, len(lat)), None
    if by is not None:
        from hdbgeo.tables.native import column_from

        if (
            isinstance(by, str)
            or not isinstance(by, Sized)
            or len(by) != len(lat)
            or getattr(by, "ndim", 1) != 1
        ):
            raise InputError(f"by must be an array with the length {len(lat):,}")
        group = column_from("by", by)
    if not keep_round:
        problem = np.zeros(len(lat), np.uint8)
        drop_no_fixes([(lat, lon, problem)], weights)
        if problem.any():
            warn(unusable_warning([count_problems("", problem)]))
    return observe([(lat, lon, None)], weights, group)


def degrees(lat: ArrayLike, lon: ArrayLike, prefix: str = "") -> tuple[Floats, Floats]:
    lat, lon = _floats(f"{prefix}lat", lat, 1), _floats(f"{prefix}lon", lon, 1)
    _check_length(f"{prefix}lon", lon, len(lat))
    for name, degrees, most in (f"{prefix}lat", lat, 90), (f"{prefix}lon", lon, 180):
        if len(degrees) and not (-most <= degrees.min() and degrees.max() <= most):
            _check_finite(name, degrees)
            row = np.argmax(np.abs(degrees) > most)
            swapped = np.abs(lat).max() <= 180 and np.abs(lon).max() <= 90
            raise InputError(
                f"{name}[{row}] is {degrees[row]}, outside ±{most}. "
                + ("Are lat and lon swapped?" if swapped else "Positions must be in degrees.")
            )
    return lat, lon


def observe_matrix(
    data: Any, metric: str, weight: ArrayLike | None, keep_round: bool, warn: Warn
) -> Observations:
    if hasattr(data, "toarray"):
        raise InputError("sparse input is not supported: pass a dense array")
    first = str(next(iter(getattr(data, "column_names", getattr(data, "columns", []))), "")).lower()
    if metric == "haversine" and re.search(r"(^|_)(lon|lng|long|longitude|x)$", first):
        raise InputError(f"haversine takes latitude first, but the first column is {first!r}")
    data = _floats("X", data, 2)
    if not data.shape[1] or not (len(data) or metric == "haversine"):
        lacking = "sample" if data.shape[1] else "feature"  # in the words of scikit-learn
        raise InputError(
            f"X has 0 {lacking}(s) (shape={data.shape}) while a minimum of 1 is required."
        )
    counts = None if weight is None else _floats("weight", weight, 1)
    if counts is None or counts.shape != data.shape[:1] or counts.all():
        return _observe_rows(data, metric, counts, keep_round, warn)
    # To scikit-learn, a row of weight 0 is as if it were not there.
    kept = counts != 0
    if not kept.any():
        raise InputError("every weight is zero")
    is_square = metric == "precomputed" and data.shape[1] == len(data)
    data = data[np.ix_(kept, kept)] if is_square else data[kept]
    found = _observe_rows(data, metric, counts[kept], keep_round, warn)
    usable = np.zeros((1, len(kept)), bool)
    usable[:, kept] = True if found.usable is None else found.usable
    return found._replace(usable=usable)


def _observe_rows(
    data: Floats, metric: str, weight: Floats | None, keep_round: bool, warn: Warn
) -> Observations:
    if metric == "haversine":
        if data.shape[1] != 2:
            raise InputError(
                f"haversine takes two columns, latitude and longitude, not {data.shape[1]}. "
                'For other data, pass metric="euclidean"'
            )
        return observe_arrays(data[:, 0], data[:, 1], weight, None, keep_round, warn)
    weights = _weights(weight, len(data))
    check_size(len(data), 0 if weights is None else weights.sum())
    counts = None if weights is None else weights.astype(np.int64)
    if metric == "precomputed":
        return Observations(cloud.from_distances(_distances(data), counts))
    _check_finite("X", data)
    return Observations(cloud.in_space(data, counts))


def _distances(matrix: Floats) -> Floats:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"a distance matrix must be square, not {matrix.shape}")
    if not (matrix >= 0).all():
        raise InputError(
            "Negative values in data, or NaN, are no distances. Use infinity where there is no link"
        )
    if not np.allclose(matrix, matrix.T, rtol=1e-6):
        raise InputError("the distances are not symmetric. Pass, for one, np.maximum(X, X.T)")
    if matrix.diagonal().max(initial=0) > 1e-6 * matrix.max(initial=0, where=matrix < np.inf):
        raise InputError("the diagonal of a distance matrix must be 0")
    matrix = np.maximum(matrix, matrix.T, order="C")
    np.fill_diagonal(matrix, 0)
    return matrix


def _floats(name: str, values: Any, dimensions: int) -> Floats:
    """A result refers to these later, so they are copied: the caller could still change them."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values: drop those rows first")
    try:
        array = np.asarray(values)
        if np.iscomplexobj(array):
            raise ValueError("Complex data not supported")
        array = array.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        raise kind(f"{name} must hold numbers: {error}") from None
    if array.ndim != dimensions:
        raise InputError(f"{name} must be {dimensions}-dimensional, but has shape {array.shape}")
    return array


def _check_finite(name: str, values: Floats) -> None:
    bad = np.nonzero(~np.isfinite(values))[0]
    if len(bad):
        raise InputError(
            f"{name} has {len(bad):,} NaN or infinite values, the first in row {bad[0]}: "
            "drop those rows first"
        )


def _check_length(name: str, values: Floats, rows: int) -> None:
    if values.shape != (rows,):
        raise InputError(f"{name} must have the length {rows:,}, but has shape {values.shape}")


def _weights(weight: ArrayLike | None, rows: int) -> Floats | None:
    if weight is None:
        return None
    values = _floats("weight", weight, 1)
    _check_length("weight", values, rows)
    bad = np.flatnonzero(~is_weight(values))
    if len(bad):
        raise InputError(f"weight[{bad[0]}] is {values[bad[0]]}, not a whole number of 1 or more")
    return values
