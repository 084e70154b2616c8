"""A process that works on clips beside this one, since threads would take turns at Python's share of each frame.

joblib's own processes would leave this one idle while they start, and can neither report on a clip nor be stopped in
the middle of one. A worker stops at its next frame once its pipes are closed, so it does not outlive its parent.
"""

import logging
import os
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler
from typing import IO, Any

from dotsrs.parallel import progress, threads

REPORT_SECONDS = 0.05
EXIT_SECONDS = 5.0
"""How long a worker that no longer answers is given to end with a status of its own."""

# Ctrl-C reaches the worker too, but it is for the parent to say when work ends.
# The parent's path comes late, so that no file beside the user's script stands in for one of Python's own.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "import concurrent.futures, logging.handlers, subprocess, sys; sys.path[:] = sys.argv[1:]; "
    f"from {__name__} import serve; serve()"
)

_log = logging.getLogger("dotsrs")


class Lost(Exception):
    """The worker's process has ended."""


class Worker:
    """The parent's end. The process starts at once, with `share` threads."""

    def __init__(self, share: int) -> None:
        self._share = share
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            env=os.environ | threads.capped_environment(share),
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    def prepare(self, pickled_work: bytes) -> None:
        """Wait until the worker has loaded all that its work needs."""
        self((pickled_work, self._share, _log.getEffectiveLevel()))

    def __call__(self, item: object) -> Any:
        """The result of the work on `item`. Its progress, log and exceptions arrive as if it ran here."""
        with self._talking():
            _send(self._requests, item)
        try:
            while True:
                with self._talking():
                    kind, content = pickle.load(self._answers)
                if kind == "progress":
                    progress.report(*content)
                elif kind == "log":
                    logging.getLogger(content.name).handle(content)
                else:
                    break
        except Exception:  # nobody waits for this result any more
            self._hang_up()
            self._process.wait()
            raise
        if kind == "exception":
            raise content
        return content

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._hang_up()

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._hang_up()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(EXIT_SECONDS)
            self.close()
            raise Lost(f"the process that worked on it ended with the status {self._process.returncode}") from None

    def _hang_up(self) -> None:
        self._answers.close()
        with suppress(OSError):
            self._requests.close()


def serve() -> None:
    """The worker's end: take the work, then answer each item with its result."""
    parent = _Parent()
    with suppress(EOFError, pickle.UnpicklingError, CancelledError):  # the parent has hung up
        pickled_work, share, level = pickle.load(sys.stdin.buffer)
        work: Callable[[Any], object] = pickle.loads(pickled_work)
        _log.setLevel(level)
        _log.addHandler(QueueHandler(parent))  # type: ignore[arg-type]
        with threads.limit_threads(share), threads.libraries_share(share), progress.listening(parent.report):
            parent.send("result", None)
            while True:
                parent.answer(work, pickle.load(sys.stdin.buffer))
    os._exit(0)  # Python would complain of the answer that it cannot deliver


class _Parent:
    def __init__(self) -> None:
        self._answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is no answer
        self._share, self._frames, self._due = 0.0, 0, 0.0

    def answer(self, work: Callable[[Any], object], item: object) -> None:
        self._share = 0.0
        try:
            result = work(item)
        except Exception as error:
            error.add_note(f"In a worker process: {traceback.format_exc()}")
            self.send("exception", error)
        else:
            self.send("result", result)

    def report(self, share: float | None, frames: int) -> None:
        self._share = self._share if share is None else share
        self._frames += frames
        if time.monotonic() >= self._due:
            self.send("progress", (self._share, self._frames))
            self._frames, self._due = 0, time.monotonic() + REPORT_SECONDS

    def put_nowait(self, record: logging.LogRecord) -> None:
        with suppress(CancelledError):
            self.send("log", record)

    def send(self, kind: str, content: object) -> None:
        try:
            _send(self._answers, (kind, content))
        except OSError:
            raise CancelledError from None


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))  # in one piece, as several threads may log
    pipe.flush()
