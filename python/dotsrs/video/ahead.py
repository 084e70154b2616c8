"""Reading on a background thread, so that decoding overlaps the work on the pictures."""

import atexit
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar
from weakref import WeakSet

from dotsrs.parallel.progress import check_abandoned, listening
from dotsrs.video import limits
from dotsrs.video.feed import Pictures, Unreadable
from dotsrs.video.picture import Picture

_MAX_PICTURES = 16
_MAX_BYTES = 48 << 20
_LIVE_LAG_SECONDS = 0.3  # of video that may wait for the consumer
_LIVE_PATIENCE_FRAMES = 0.5  # a burst from the network is not dropped if the consumer takes it at twice its rate
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not end a wait
_JOIN_SECONDS = 0.5  # a thread that waits on the network is left to its own timeout

T = TypeVar("T")

_open: WeakSet["Ahead"] = WeakSet()


class Ahead:
    """A bounded queue of pictures. When it is full, a file waits and a live source drops the oldest.

    Closing sets `closed`, upon which `pictures` must end.
    """

    def __init__(self, pictures: Pictures, closed: threading.Event, *, live_rate: float | None) -> None:
        self._room = _MAX_PICTURES if live_rate is None else max(1, round(_LIVE_LAG_SECONDS * live_rate))
        self._patience = None if live_rate is None else _LIVE_PATIENCE_FRAMES / live_rate
        self._queue: deque[Picture] = deque()
        self._changed = threading.Condition()
        self._ending: BaseException | None = None
        self._closed = closed
        self._process = os.getpid()
        self._thread = threading.Thread(target=self._fill, args=(pictures,), name="dotsrs-reader", daemon=True)
        self._thread.start()
        _open.add(self)

    def __next__(self) -> Picture:
        if os.getpid() != self._process:
            raise Unreadable("it was opened in another process")
        with self._changed:
            while not (self._queue or self._ending or self._closed.is_set()):
                check_abandoned()
                self._changed.wait(_POLL_SECONDS)
            check_abandoned()
            if not self._queue:
                raise self._ending or StopIteration
            self._changed.notify_all()
            return self._queue.popleft()

    def close(self) -> None:
        if os.getpid() != self._process:  # a forked child has no such thread, and may have inherited its lock held
            return
        with self._changed:
            self._closed.set()
            self._queue.clear()
            self._changed.notify_all()
        if threading.current_thread() is not self._thread:  # the garbage collector runs on any thread
            self._thread.join(_JOIN_SECONDS)

    def _stop_if_closed(self, share: float | None, frames: int) -> None:
        if self._closed.is_set():
            raise CancelledError

    def _fill(self, pictures: Pictures) -> None:
        ending: BaseException = StopIteration()
        try:
            with suppress(CancelledError), listening(self._stop_if_closed):
                for picture in pictures:
                    self._put(picture)
        except BaseException as error:  # raised again on the consumer's thread
            ending = error
        with self._changed:
            self._ending = ending
            self._changed.notify_all()

    def _put(self, picture: Picture) -> None:
        room = min(self._room, max(1, _MAX_BYTES // picture.nbytes))
        with self._changed:
            if not self._changed.wait_for(lambda: len(self._queue) < room, self._patience):
                self._queue.popleft()
            if not self._closed.is_set():
                self._queue.append(picture)
                self._changed.notify_all()


@atexit.register
def _close_all() -> None:
    """No thread may be decoding when Python ends."""
    for ahead in list(_open):
        ahead.close()


def interruptibly(call: Callable[[], T]) -> T:
    """Make a call that blocks in C code in such a way that Ctrl-C ends the wait for it."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:  # raised again on the caller's thread
            outcome.set_exception(error)

    since = time.monotonic()
    threading.Thread(target=copy_context().run, args=(run,), name="dotsrs-opener", daemon=True).start()
    while not wait([outcome], _POLL_SECONDS).done:
        check_abandoned()
        if time.monotonic() - since > limits.STALL_SECONDS:
            raise Unreadable(limits.stalled())
    return outcome.result()
