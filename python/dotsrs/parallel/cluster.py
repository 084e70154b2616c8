"""A Dask cluster whose workers see the same files."""

import os
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from dotsrs.errors import ArgumentError, ClusterError
from dotsrs.parallel.context import setting

CONNECT_SECONDS = 10.0
"""The longest wait for a scheduler, and then for its first worker."""

T = TypeVar("T")

client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def use_scheduler(address: str) -> Iterator[None]:
    """Send the work of each `map_clips` in the block to a Dask cluster, whose workers see the same files."""
    try:
        from distributed import Client
    except ImportError:
        raise ArgumentError("a scheduler needs Dask: pip install 'dotsrs[cluster]'") from None
    with ExitStack() as stack:
        try:
            connected = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
            connected.wait_for_workers(1, CONNECT_SECONDS)
        except ValueError:
            raise ArgumentError(f"{address}: not a scheduler's address, such as tcp://host:8786") from None
        except OSError:
            raise ClusterError(f"{address}: no scheduler with a worker answered in {CONNECT_SECONDS:g} s") from None
        with setting(client, connected):
            yield


def anchored(path: T) -> T | Path:
    """A path as workers find it: on a cluster they have another current folder. Anything else is left as it is."""
    is_path = isinstance(path, os.PathLike) or (isinstance(path, str) and os.path.lexists(path))
    return Path(path).absolute() if is_path and client.get() is not None else path  # type: ignore[arg-type]


@contextmanager
def as_joblib_backend() -> Iterator[None]:
    from distributed import KilledWorker
    from joblib import parallel_config

    try:
        with parallel_config(backend="dask", client=client.get()):
            yield
    except (KilledWorker, CancelledError) as error:
        raise ClusterError(f"the cluster lost the work: {error}") from error
