"""Results on standard output; messages and progress on standard error. Text is never markup and never wrapped."""

import errno
import logging
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

_log = logging.getLogger("dotsrs")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


def result(line: str, *, go_on: bool = False) -> None:
    """Print a line of results at once.

    Args:
        go_on: whether work remains that is worth doing when nobody reads on, as after `| head`.
    """
    if not _print(line, sys.stdout) and not go_on:
        raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))


def say(line: str) -> None:
    """Tell the user something, unless they asked for quiet."""
    _log.info("%s", line)


def complain(line: str) -> None:
    """Report a fault, quiet or not."""
    _print(f"dotsrs: {line}", sys.stderr)


@contextmanager
def messages(*, quiet: bool, verbose: bool) -> Iterator[None]:
    """Show the library's log: warnings always, information unless quiet, and details if verbose."""
    if any(isinstance(handler, _Handler) for handler in _log.handlers):  # a command that the demo runs
        yield
        return
    handler, level = _Handler(), _log.level
    _log.addHandler(handler)
    _log.setLevel(logging.DEBUG if verbose else logging.WARNING if quiet else logging.INFO)
    try:
        yield
    finally:
        _log.removeHandler(handler)
        _log.setLevel(level)


@contextmanager
def progress(activity: str) -> Iterator[None]:
    """On a terminal, show how far each `map_clips` in the block has come, with its speed and the time left."""
    if not (sys.stderr and sys.stderr.isatty() and _log.isEnabledFor(logging.INFO)):
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    from dotsrs import parallel

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[detail]}")
    bar = Progress(
        *columns,
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),
        refresh_per_second=5,
    )
    task = bar.add_task(activity, total=None, detail="")

    def show(state: parallel.Progress) -> None:
        details = [f"{state.finished} of {state.clips} clips"] if state.clips > 1 else []
        if state.frames:
            details.append(f"{state.frames / (time.perf_counter() - state.started):.0f} frames/s")
        bar.update(task, completed=state.share, total=1 if state.share else None, detail=", ".join(details))

    with bar, parallel.watch(show):
        yield


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            complain(record.getMessage())
        else:
            _print(record.getMessage(), sys.stderr)


def _print(line: str, stream: TextIO | None) -> bool:
    """False if the stream's reader has just left. Later lines then go nowhere."""
    if stream is not None:
        encoding = stream.encoding or "utf-8"
        try:
            print(_printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
        except BrokenPipeError:
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
            return False
    return True


def _printable(line: str) -> str:
    """A file's name must not steer the terminal or pass for a second line."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line)
