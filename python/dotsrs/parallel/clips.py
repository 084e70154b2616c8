"""`map_clips`: the same work on each of many clips."""

import atexit
import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from dotsrs.errors import DotsrsError, VideoError, is_out_of_memory
from dotsrs.parallel import cluster, paths, threads
from dotsrs.parallel.crew import Crew
from dotsrs.parallel.progress import Run
from dotsrs.parallel.worker import Lost

T = TypeVar("T")
R = TypeVar("R")

_open: WeakKeyDictionary[Generator[Any], Run] = WeakKeyDictionary()


def map_clips(work: Callable[[T], R], inputs: Iterable[T], *, live: int = 0) -> Generator[R | DotsrsError]:
    """Do `work` on each input, one to a core, and give the results in the inputs' order.

    A `DotsrsError` from one input is given as its result, and the others go on. Closing the iterator stops the work.
    `work`, inputs and results must pickle, but any path-like input will do. For a cluster, paths other than the inputs
    must be `anchored`.

    Args:
        live: how many inputs are sources that never end. They all run at once, and all work stays in this process.
    """
    items: list[Any] = list(map(paths.plain, inputs))
    run = Run(len(items))
    if cluster.client.get() is not None and items:
        return _on_cluster(run, partial(_attempt, work), list(map(cluster.anchored, items)))
    results = _here(run, work, items, live)
    _open[results] = run
    _close_at_exit()
    return results


@cache
def _close_at_exit() -> None:
    """Not on import: the last to register runs first, and a clip must be abandoned before its video is closed."""
    atexit.register(_close_all)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_open.clear)


def _close_all() -> None:
    """Any later, Python would have halted the threads, and with the workers' pipes in their hands."""
    for results, run in list(_open.items()):
        if results.gi_running:  # type: ignore[attr-defined]
            run.abandon()
        else:
            results.close()


def _on_cluster(run: Run, work: Callable[[T], R], items: list[T]) -> Generator[R]:
    with cluster.as_joblib_backend():
        for result in _through_joblib(run, work, items, n_jobs=-1, pre_dispatch="all"):
            run.finish()
            yield result


def _here(run: Run, work: Callable[[T], R], items: list[T], live: int) -> Generator[R | DotsrsError]:
    cores = threads.thread_count()
    at_once = max(1, min(len(items), max(cores, live + 1)))
    share = max(1, cores // at_once)
    processes = not (live or any(map(paths.is_private, items)))
    crew = Crew(partial(_attempt_within, share, work), at_once, share, processes=processes)

    def attempt(item: T) -> R | DotsrsError:
        try:
            with crew.member() as member, run.clip():
                return member(item)
        except Lost as loss:
            return VideoError(f"{_name(item)}: {loss}")

    with crew, threads.libraries_share(share):
        if at_once == 1:
            yield from map(attempt, items)
        else:
            yield from _through_joblib(run, attempt, items, backend="threading", n_jobs=at_once)


def _attempt_within(share: int, work: Callable[[T], R], item: T) -> R | DotsrsError:
    with threads.clip_share(share):
        return _attempt(work, item)


def _attempt(work: Callable[[T], R], item: T) -> R | DotsrsError:
    try:
        return work(item)
    except DotsrsError as error:
        return error.with_traceback(None)  # which would keep the clip's pictures alive
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        return VideoError(f"{_name(item)}: there is not enough memory for it")


def _name(item: object) -> str:
    from dotsrs.video import source_name

    return source_name(item) if isinstance(item, str | int | os.PathLike) else getattr(item, "name", "a clip")


def _through_joblib(run: Run, call: Callable[[T], R], items: list[T], **options: object) -> Generator[R]:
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
