"""How many threads the work may use, and keeping the libraries to that.

OpenCV's number of threads is the process's cap, since it starts as the number of cores that a container allows.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar

from dotsrs.errors import ArgumentError
from dotsrs.parallel.context import setting

TRACKER_THREADS = 2
"""The cores that one clip's own threads keep busy. OpenCV's pool would only take turns with them there."""

_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

_share: ContextVar[int | None] = ContextVar("share", default=None)
_dividing = threading.Lock()


def thread_count() -> int:
    """The threads that the clip at hand may use."""
    import cv2

    return _share.get() or cv2.getNumThreads()


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Cap the threads of the whole process and its workers: clips at a time, decoding, OpenCV, BLAS and OpenMP.

    A library that is first imported inside the block keeps the cap after it.
    """
    if not isinstance(count, int) or count < 1:
        raise ArgumentError(f"threads must be a whole number from 1 up, not {count!r}")
    before = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    os.environ.update(capped_environment(count))
    try:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(count), _opencv_threads(count):
            yield
    finally:
        for name in _VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)


def capped_environment(count: int) -> dict[str, str]:
    """The variables that BLAS and OpenMP read when they load."""
    return dict.fromkeys(_VARIABLES, str(count))


def clip_share(share: int) -> AbstractContextManager[None]:
    """Set `thread_count` for the work on one clip."""
    return setting(_share, share)


@contextmanager
def libraries_share(share: int) -> Iterator[None]:
    """Keep OpenCV and BLAS, whose pools belong to the whole process, within one clip's share."""
    with ExitStack() as limits:
        if _dividing.acquire(blocking=False):  # of several at once, the later would restore the first one's limits
            limits.callback(_dividing.release)
            if share < thread_count():
                from threadpoolctl import threadpool_limits

                limits.enter_context(threadpool_limits(share, user_api="blas"))
            limits.enter_context(_opencv_threads(max(1, share - TRACKER_THREADS)))
        yield


@contextmanager
def _opencv_threads(count: int) -> Iterator[None]:
    import cv2  # late, as its BLAS and NumPy's read their caps when they load

    before = cv2.getNumThreads()
    # 0 means one thread too, but does not wait for the others to end, which a forked process has lost.
    cv2.setNumThreads(count if count > 1 else 0)
    try:
        yield
    finally:
        cv2.setNumThreads(before if before > 1 else 0)


def _end_opencv_threads() -> None:
    """Run before a fork: a child would hang on changing their number. They start again when they are needed."""
    if cv2 := sys.modules.get("cv2"):
        with _opencv_threads(1):
            cv2.setNumThreads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_end_opencv_threads)
