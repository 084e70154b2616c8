"""Who works on the clips: this process, and workers as soon as each has started. A short job never waits for one."""

import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Generic, Self, TypeVar

from dotsrs.parallel.worker import Lost, Worker

T = TypeVar("T")
R = TypeVar("R")


class Crew(Generic[T, R]):
    """`size` members that each do `work` with `share` threads. Where a process fails, a thread takes its place."""

    def __init__(self, work: Callable[[T], R], size: int, share: int, *, processes: bool) -> None:
        self._work, self._size, self._share = work, size, share
        self._processes = processes and not getattr(sys, "frozen", False)  # a bundled program has no Python to start
        self._workers: list[Worker] = []
        self._idle: SimpleQueue[Callable[[T], R]] = SimpleQueue()

    def __enter__(self) -> Self:
        if self._processes and self._size > 1:
            pickled_work = pickle.dumps(self._work)
            with suppress(OSError):
                for _ in range(self._size - 1):
                    self._workers.append(Worker(self._share))
                    threading.Thread(target=self._enlist, args=(self._workers[-1], pickled_work), daemon=True).start()
        for _ in range(self._size - len(self._workers)):
            self._idle.put(self._work)
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()

    @contextmanager
    def member(self) -> Iterator[Callable[[T], R]]:
        """The next one that is idle."""
        member = self._idle.get()
        try:
            yield member
        except Lost:
            member = self._work
            raise
        finally:
            self._idle.put(member)

    def _enlist(self, worker: Worker, pickled_work: bytes) -> None:
        try:
            worker.prepare(pickled_work)
            self._idle.put(worker)
        except Lost:
            self._idle.put(self._work)
