"""Checks what callers pass, and turns it into the arrays that the core takes."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hdbgeo.core import cloud
from hdbgeo.core.cloud import Cloud
from hdbgeo.errors import InputError
from hdbgeo.native.kernel import Array
from hdbgeo.parameters import MOST_POINTS

MOST_ROWS = 2**29  # indices of sites, and of up to four times as many drafts, are int32


def geographic_cloud(
    lat: ArrayLike, lon: ArrayLike, weight: ArrayLike | None = None, by: ArrayLike | None = None
) -> Cloud:
    lat, lon = _floats("lat", lat, 1), _floats("lon", lon, 1)
    _check_length("lon", lon, len(lat))
    for name, degrees, most in ("lat", lat, 90), ("lon", lon, 180):
        if len(degrees) and not (-most <= degrees.min() and degrees.max() <= most):
            _check_finite(name, degrees)
            row = np.argmax(np.abs(degrees) > most)
            swapped = np.abs(lat).max() <= 180 and np.abs(lon).max() <= 90
            raise InputError(
                f"{name}[{row}] is {degrees[row]}, outside ±{most}. "
                + ("Are lat and lon swapped?" if swapped else "Positions must be in degrees.")
            )
    return cloud.on_sphere(lat, lon, _weights(weight, len(lat)), _groups(by, len(lat)))


def metric_cloud(data: Any, metric: str, weight: ArrayLike | None) -> Cloud:
    if hasattr(data, "toarray"):
        raise InputError("sparse input is not supported: pass a dense array")
    first = str(next(iter(getattr(data, "columns", [])), "")).lower()
    if metric == "haversine" and re.search(r"(^|_)(lon|lng|long|longitude|x)$", first):
        raise InputError(f"haversine takes latitude first, but the first column is {first!r}")
    data = _floats("X", data, 2)
    if metric == "haversine":
        if data.shape[1] != 2:
            raise InputError(
                f"haversine takes two columns, latitude and longitude, not {data.shape[1]}. "
                'For other data, pass metric="euclidean"'
            )
        return geographic_cloud(data[:, 0], data[:, 1], weight)
    if metric == "precomputed":
        return cloud.from_distances(_distances(data), _weights(weight, len(data)))
    _check_finite("X", data)
    if data.shape[1] == 0:
        raise InputError("X has no columns")
    return cloud.in_space(data, _weights(weight, len(data)))


def _distances(matrix: Array) -> Array:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"a distance matrix must be square, not {matrix.shape}")
    if not (matrix >= 0).all():
        raise InputError("a distance is NaN or negative. Use infinity where there is no link")
    if not np.allclose(matrix, matrix.T, rtol=1e-6):
        raise InputError("the distances are not symmetric. Pass, for one, np.maximum(X, X.T)")
    if matrix.diagonal().max(initial=0) > 1e-6 * matrix.max(initial=0, where=matrix < np.inf):
        raise InputError("the diagonal of a distance matrix must be 0")
    matrix = np.maximum(matrix, matrix.T, order="C")
    np.fill_diagonal(matrix, 0)
    return matrix


def _floats(name: str, values: Any, dimensions: int) -> Array:
    """A result refers to these later, so what the caller could still change is copied."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values: drop those rows first")
    frozen = isinstance(values, np.ndarray) and values.flags.owndata and not values.flags.writeable
    try:
        if np.iscomplexobj(values):
            raise ValueError("Complex data not supported")
        array = np.array(values, np.float64, copy=None if frozen else True, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from None
    if array.ndim != dimensions:
        raise InputError(f"{name} must be {dimensions}-dimensional, but has shape {array.shape}")
    if len(array) > MOST_ROWS:
        raise InputError(f"one machine takes up to {MOST_ROWS:,} rows")
    return array


def _check_finite(name: str, values: Array) -> None:
    bad = np.nonzero(~np.isfinite(values))[0]
    if len(bad):
        raise InputError(
            f"{name} has {len(bad):,} NaN or infinite values, the first in row {bad[0]}: "
            "drop those rows first"
        )


def _check_length(name: str, values: Array, rows: int) -> None:
    if values.shape != (rows,):
        raise InputError(f"{name} must have the length {rows:,}, but has shape {values.shape}")


def _weights(weight: ArrayLike | None, rows: int) -> Array | None:
    if weight is None:
        return None
    values = _floats("weight", weight, 1)
    _check_length("weight", values, rows)
    bad = np.flatnonzero(~((values >= 1) & (values == np.floor(values))))
    if len(bad):
        raise InputError(f"weight[{bad[0]}] is {values[bad[0]]}, not a whole number of 1 or more")
    check_total_weight(values.sum())
    return values.astype(np.int64)


def check_total_weight(total: float) -> None:
    if total >= MOST_POINTS:
        raise InputError(f"the weights must add up to less than {MOST_POINTS:,}")


def _groups(by: ArrayLike | None, rows: int) -> Array | None:
    if by is None:
        return None
    values = np.asarray(by)
    _check_length("by", values, rows)
    if values.dtype.kind == "i" and rows and 0 <= values.min() <= values.max() < rows:
        return (np.cumsum(np.bincount(values) > 0, dtype=np.int32) - 1)[values]  # needs no sort
    if values.dtype == object:  # text with None or NaN among it has no order of its own
        values = values.astype(str)
    return np.unique(values, return_inverse=True)[1].astype(np.int32)
