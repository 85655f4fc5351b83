"""The threads of one run, and who is told of its progress.

Both live in a context variable, so calls from different threads share nothing, and no thread
outlives its call to be lost in a fork.
"""

import contextlib
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Listener(Protocol):
    def begin(self, stage: str) -> None: ...
    def advance(self, share: float) -> None: ...
    def compiling(self) -> contextlib.AbstractContextManager[None]: ...


class _Run(NamedTuple):
    threads: int
    pool: ThreadPoolExecutor | None
    listener: Listener | None


_ALONE = _Run(1, None, None)
_run: ContextVar[_Run] = ContextVar("hdbgeo_run", default=_ALONE)


@contextlib.contextmanager
def running(threads: int | None, listener: Listener | None = None) -> Iterator[None]:
    """Use this many threads in the block. None keeps an outer block's, or takes all cores."""
    outer = _run.get()
    if threads is None and listener is None and outer is not _ALONE:
        yield
        return
    threads = threads or usable_cores()
    pool = ThreadPoolExecutor(threads, "hdbgeo")
    token = _run.set(_Run(threads, pool, listener or outer.listener))
    try:
        yield
    finally:
        _run.reset(token)
        pool.shutdown(cancel_futures=True)


def announce(stage: str) -> None:
    """Tell the run's listener which stage begins."""
    if listener := _run.get().listener:
        listener.begin(stage)


def compiling() -> contextlib.AbstractContextManager[None]:
    """Tell the run's listener that the block compiles a kernel."""
    listener = _run.get().listener
    return listener.compiling() if listener else contextlib.nullcontext()


def advance(share: float) -> None:
    """Tell the run's listener what share of the stage is done."""
    if listener := _run.get().listener:
        listener.advance(share)


def spans(count: int, chunk: int) -> list[tuple[int, int]]:
    return [(start, min(start + chunk, count)) for start in range(0, count, chunk)]


def parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`map` on the run's threads. The caller works too, so Ctrl-C acts between two items."""
    run = _run.get()
    results: dict[int, Result] = {}
    waiting = deque(enumerate(items))

    def work() -> None:
        try:
            while True:
                try:
                    index, item = waiting.popleft()
                except IndexError:
                    return
                results[index] = function(item)
        finally:
            waiting.clear()

    helpers = [_submit(run, work) for _ in range(min(run.threads, len(items)) - 1)]
    try:
        work()
    finally:
        # Kernels hold bare pointers to the caller's arrays, which must outlive them.
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return [results[index] for index in range(len(items))]


def stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """A lazy `map` on the run's threads, only a few items ahead of its reader."""
    run = _run.get()
    if run.threads == 1:
        yield from map(function, items)
        return
    ahead: deque[Future[Result]] = deque()
    for item in items:
        ahead.append(_submit(run, function, item))
        if len(ahead) > run.threads + 1:
            yield ahead.popleft().result()
    while ahead:
        yield ahead.popleft().result()


def _submit(run: _Run, function: Callable[..., Result], *args: object) -> Future[Result]:
    def alone() -> Result:
        _run.set(_Run(1, None, run.listener))
        return function(*args)

    assert run.pool
    return run.pool.submit(alone)


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may run on, capped by a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        with contextlib.suppress(OSError, ValueError):  # no such cgroup version, or no quota
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1
