"""What can go wrong. Each message names the cause, and is fit to show as it is."""

import importlib.util


class HdbgeoError(Exception):
    """The base of all errors that hdbgeo raises on purpose."""


class ParameterError(HdbgeoError, ValueError):
    """A parameter is wrong, or does not go with another."""


class InputError(HdbgeoError, ValueError):
    """The data cannot be read, or holds no usable positions."""


class OutputError(HdbgeoError):
    """A result cannot be written."""


class MissingExtraError(HdbgeoError, ImportError):
    """An optional part is not installed."""


def require_extra(module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise MissingExtraError(
            f"this needs the package {module}. In hdbgeo's source folder, run: "
            f'pip install ".[{extra}]"  (or anywhere: pip install {module})'
        )
