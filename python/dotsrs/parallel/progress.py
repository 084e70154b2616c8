"""How far work on many clips has come, and the way to abandon it."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from dotsrs.parallel.context import setting

STOP_SECONDS = 0.5
"""How long abandoned work is given to tidy up."""

Listener = Callable[[float | None, int], object]
"""Takes the share of a clip that is done, or None for no news, and the frames since its last call.

It may raise `CancelledError`.
"""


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


_listener: ContextVar[Listener] = ContextVar("listener", default=lambda share, frames: None)
_watcher: ContextVar[Callable[[Progress], object]] = ContextVar("watcher", default=lambda progress: None)


def tick(frames: int, expected: int | None) -> None:
    """Call this for each frame of a clip's work. It shows progress, and raises once the work is abandoned."""
    report(min(frames / expected, 0.99) if expected else 0.0, 1)


def check_abandoned() -> None:
    """Call this in a long loop that does not `tick`. It raises once the work is abandoned, and shows nothing."""
    report(None, 0)


def report(share: float | None, frames: int) -> None:
    _listener.get()(share, frames)


def listening(listener: Listener) -> AbstractContextManager[None]:
    return setting(_listener, listener)


def watch(watcher: Callable[[Progress], object]) -> AbstractContextManager[None]:
    """Call `watcher`, from any thread, whenever a `map_clips` that starts in the block gets further."""
    return setting(_watcher, watcher)


class Run:
    """What the threads of one `map_clips` share."""

    def __init__(self, clips: int) -> None:
        self._progress, self._watcher = Progress(clips), _watcher.get()
        self._changed = threading.Condition()
        self._abandoned = False

    @contextmanager
    def clip(self) -> Iterator[None]:
        """Count the block as the work on one clip."""
        try:
            self._note(0.0, 0)
            with listening(self._note):
                yield
        finally:
            self.finish()

    def finish(self) -> None:
        with self._changed:
            self._progress._running.pop(threading.get_ident(), None)
            self._progress.finished += 1
            self._watcher(self._progress)
            self._changed.notify_all()

    def abandon(self) -> None:
        """Make each clip raise at its next frame, and wait a moment for that."""
        with self._changed:
            self._abandoned = True
            self._changed.wait_for(lambda: not self._progress._running, STOP_SECONDS)

    def _note(self, share: float | None, frames: int) -> None:
        if self._abandoned:
            raise CancelledError
        if share is None:
            return
        with self._changed:
            self._progress._running[threading.get_ident()] = share
            self._progress.frames += frames
            self._watcher(self._progress)
