"""Where a call runs."""

import contextlib
import contextvars
import functools
import os
from collections.abc import Iterator

from . import _core

_ALL_CORES = _core.host(0)
_host = contextvars.ContextVar("host", default=_ALL_CORES)

# OpenMP's threads do not survive a fork, and the child would wait for them forever.
os.register_at_fork(before=_core.stop_threads)


def host() -> _core.Executor:
    return _host.get()


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """For work whose scheduler already runs a task on each core."""
    token = _host.set(_core.host(1))
    try:
        yield
    finally:
        _host.reset(token)


@functools.cache
def _device(index: int) -> _core.Device:
    return _core.Device(index)


@functools.lru_cache(maxsize=64)
def on_stream(device: int, stream: int) -> _core.Executor:
    """An executor keeps nothing of its stream but the handle, which CUDA may give out again."""
    return _device(device).on_stream(stream)
