"""The one way that work on many clips runs: on this machine's threads, or on a Dask cluster.

Decoding, OpenCV and the core release the GIL, so threads scale as processes do, and they cost nothing to start.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dotsrs.errors import ArgumentError, ClusterError, DotsrsError, VideoError, is_out_of_memory

CONNECT_SECONDS = 10.0
"""The longest wait for a scheduler, and then for its first worker."""
STOP_SECONDS = 0.5
"""How long abandoned work is given to tidy up."""

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Progress:
    """How far a `map_clips` has come. Frames are counted on this machine only.

    Attributes:
        started: by `time.perf_counter`.
    """

    clips: int
    finished: int = 0
    frames: int = 0
    started: float = field(default_factory=time.perf_counter)
    _running: dict[int, float] = field(default_factory=dict)

    @property
    def share(self) -> float:
        """The part of the work that is done, from 0 to 1."""
        return (self.finished + sum(self._running.values())) / self.clips


class _Run:
    """What the threads of one `map_clips` share."""

    def __init__(self, clips: int) -> None:
        self.progress, self.watcher = Progress(clips), _watcher.get()
        self.changed = threading.Condition()
        self.abandoned = False

    def attempt(self, work: Callable[[T], R], item: T) -> R | DotsrsError:
        try:
            self.note(0.0)
            with _setting(_run, self):
                return _attempt(work, item)
        finally:
            self.finish()

    def note(self, share: float, frames: int = 0) -> None:
        with self.changed:
            if self.abandoned:
                raise CancelledError
            self.progress._running[threading.get_ident()] = share
            self.progress.frames += frames
            self.watcher(self.progress)

    def finish(self) -> None:
        with self.changed:
            self.progress._running.pop(threading.get_ident(), None)
            self.progress.finished += 1
            self.watcher(self.progress)
            self.changed.notify_all()

    def abandon(self) -> None:
        with self.changed:
            self.abandoned = True
            self.changed.wait_for(lambda: not self.progress._running, STOP_SECONDS)


_sharing = threading.Lock()
_run: ContextVar[_Run | None] = ContextVar("run", default=None)
_watcher: ContextVar[Callable[[Progress], object]] = ContextVar("watcher", default=lambda progress: None)
_client: ContextVar[Any] = ContextVar("client", default=None)


def map_clips(work: Callable[[T], R], inputs: Iterable[T], *, at_once: int = 1) -> Generator[R | DotsrsError]:
    """Do `work` on each input, several at a time, and give the results in the inputs' order.

    A `DotsrsError` from one input is given as its result, and the others go on. Closing the iterator stops the work.
    For a cluster, `work`, inputs and results must pickle, and paths other than the inputs must be `anchored`.

    Args:
        at_once: run at least this many inputs together, as sources that never end need.
    """
    import cv2

    items = list(inputs)
    run, threads = _Run(len(items)), cv2.getNumThreads()
    workers = min(len(items), max(threads, at_once))
    if _client.get() is not None and items:
        return _on_cluster(run, work, [anchored(item) for item in items])
    if workers > 1:
        return _on_threads(run, work, items, workers, max(1, threads // workers))
    return (run.attempt(work, item) for item in items)


def tick(frames: int, expected: int | None) -> None:
    """Call this for each frame of a clip's work. It shows progress, and raises once the work is abandoned."""
    if run := _run.get():
        run.note(min(frames / expected, 0.99) if expected else 0.0, frames=1)


def anchored(path: T) -> T | Path:
    """A path as workers find it: on a cluster they have another current folder. Anything else is left as it is."""
    is_path = isinstance(path, os.PathLike) or (isinstance(path, str) and os.path.lexists(path))
    return Path(path).absolute() if is_path and _client.get() is not None else path  # type: ignore[arg-type]


def watch(watcher: Callable[[Progress], object]) -> AbstractContextManager[None]:
    """Call `watcher`, from any thread, whenever a `map_clips` that starts in the block gets further."""
    return _setting(_watcher, watcher)


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Cap the threads of the whole process: clips at a time, decoding, OpenCV, BLAS and OpenMP.

    A library that is first imported inside the block keeps the cap after it.
    """
    if not isinstance(count, int) or count < 1:
        raise ArgumentError(f"threads must be a whole number from 1 up, not {count!r}")
    before = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(count)))
    try:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(count), _opencv_threads(count):
            yield
    finally:
        for name in _THREAD_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def use_scheduler(address: str) -> Iterator[None]:
    """Send the work of each `map_clips` in the block to a Dask cluster, whose workers see the same files."""
    try:
        from distributed import Client
    except ImportError:
        raise ArgumentError("a scheduler needs Dask: pip install 'dotsrs[cluster]'") from None
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
            client.wait_for_workers(1, CONNECT_SECONDS)
        except ValueError:
            raise ArgumentError(f"{address}: not a scheduler's address, such as tcp://host:8786") from None
        except OSError:
            raise ClusterError(f"{address}: no scheduler with a worker answered in {CONNECT_SECONDS:g} s") from None
        with _setting(_client, client):
            yield


def _attempt(work: Callable[[T], R], item: T) -> R | DotsrsError:
    try:
        return work(item)
    except DotsrsError as error:
        return error.with_traceback(None)  # which would keep the clip's pictures alive
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        from dotsrs.video import source_name

        name = source_name(item) if isinstance(item, str | int | os.PathLike) else "a clip"
        return VideoError(f"{name}: there is not enough memory for it")


def _on_threads(
    run: _Run, work: Callable[[T], R], items: list[T], workers: int, share: int
) -> Generator[R | DotsrsError]:
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()

    def attempt(item: T) -> R | DotsrsError:
        with pools.select(user_api="openmp").limit(limits=share):  # OpenMP's limit is each thread's own
            return run.attempt(work, item)

    with ExitStack() as limits:
        if _sharing.acquire(blocking=False):  # of several at once, the later would restore the first one's limits
            limits.callback(_sharing.release)
            limits.enter_context(pools.limit(limits=share))
            limits.enter_context(_opencv_threads(share))
        yield from _through_joblib(run, attempt, items, backend="threading", n_jobs=workers)


def _on_cluster(run: _Run, work: Callable[[Any], R], items: list[Any]) -> Generator[R | DotsrsError]:
    from distributed import KilledWorker
    from joblib import parallel_config

    try:
        with parallel_config(backend="dask", client=_client.get()):
            results = _through_joblib(run, partial(_attempt, work), items, n_jobs=-1, pre_dispatch="all")
            for result in results:
                run.finish()
                yield result
    except (KilledWorker, CancelledError) as error:
        raise ClusterError(f"the cluster lost the work: {error}") from error


def _through_joblib(run: _Run, call: Callable[[T], R], items: list[T], **options: object) -> Generator[R]:
    from joblib import Parallel, delayed

    results = Parallel(return_as="generator", batch_size=1, **options)(delayed(call)(item) for item in items)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close them, at which joblib warns)
            yield result
    except GeneratorExit:
        with suppress(CancelledError):
            results.throw(CancelledError())
        raise
    finally:
        run.abandon()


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


@contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
