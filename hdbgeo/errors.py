"""What can go wrong. Each message names the cause, and is fit to show as it is."""

import contextlib
import importlib.util
from collections.abc import Callable, Iterator

Warn = Callable[[str], None]


class HdbgeoError(Exception):
    """The base of all errors that hdbgeo raises on purpose."""


class ParameterError(HdbgeoError, ValueError):
    """A parameter is wrong, or does not go with another."""


class InputError(HdbgeoError, ValueError):
    """The data cannot be read, or holds no usable positions."""


class InputTypeError(InputError, TypeError):
    """The data is not even of a type that could hold numbers."""


class OutputError(HdbgeoError):
    """A result cannot be written."""


class MissingExtraError(HdbgeoError, ImportError):
    """An optional part is not installed."""


class HdbgeoWarning(UserWarning):
    """What a command would print as a warning."""


def ignore(warning: str) -> None:
    """A `Warn` for warnings that have been given before, or that concern nobody."""


@contextlib.contextmanager
def blaming(name: str, foreign: type[Exception] = OSError) -> Iterator[None]:
    """Put an input's name before whatever goes wrong with it."""
    try:
        yield
    except MemoryError:
        raise
    except (InputError, OSError, foreign) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def require_extra(module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise MissingExtraError(
            f"this needs the package {module}. In hdbgeo's source folder, run: "
            f'pip install ".[{extra}]"  (or anywhere: pip install {module})'
        )
