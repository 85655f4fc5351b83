"""Tells whoever listens how far a run has come."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Protocol


class Listener(Protocol):
    def begin(self, stage: str) -> None: ...
    def advance(self, share: float) -> None: ...
    def compiling(self) -> contextlib.AbstractContextManager[None]: ...


_listener: ContextVar[Listener | None] = ContextVar("hdbgeo_listener", default=None)


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(stage: str) -> None:
    """Say which stage begins."""
    if listener := _listener.get():
        listener.begin(stage)


def advance(share: float) -> None:
    """Say what share of the stage is done."""
    if listener := _listener.get():
        listener.advance(share)


def compiling() -> contextlib.AbstractContextManager[None]:
    """Say that the block compiles a kernel."""
    listener = _listener.get()
    return listener.compiling() if listener else contextlib.nullcontext()
