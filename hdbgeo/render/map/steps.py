"""The values of eps that the slider offers."""

import contextlib

import numpy as np

from hdbgeo.errors import ParameterError
from hdbgeo.lengths import to_metres
from hdbgeo.parameters import DEFAULT_EPS_M, Parameters
from hdbgeo.render.map.records import Step

_FACTORS = (0, 0.2, 0.4, 0.6, 2, 3, 5)
_UNITS = ("m", "km", "ft", "mi")


def slider_steps(parameters: Parameters) -> list[Step]:
    """Round values around the run's own eps, in the unit in which that was likely written."""
    number, unit = _as_written(parameters.eps or DEFAULT_EPS_M)
    steps = {parameters.eps: _spelled(number if parameters.eps else 0, unit)}
    others = [_spelled(float(f"{number * factor:.2g}"), unit) for factor in _FACTORS]
    if not parameters.eps:
        others.append(_spelled(number, unit))
    for spelled in others:
        with contextlib.suppress(ParameterError):  # too short to be typed
            steps.setdefault(to_metres(spelled), spelled)
    allowed = {parameters.eps, *parameters.under_ceiling(steps)}
    return [Step(eps, steps[eps]) for eps in sorted(allowed)]


def _as_written(metres: float) -> tuple[float, str]:
    """The shortest way to write it: 11 ft, not 3.3528 m."""
    ways = [(float(f"{metres / to_metres(f'1{unit}'):.12g}"), unit) for unit in _UNITS]
    return min(ways, key=lambda way: len(_spelled(way[0], "")))


def _spelled(number: float, unit: str) -> str:
    return np.format_float_positional(float(number), trim="-") + unit
