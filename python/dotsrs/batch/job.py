"""The work on one clip of a batch. It runs in this process, in a worker process or on a cluster."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import av

from dotsrs.batch.folder import Record, ResultFolder
from dotsrs.errors import describe
from dotsrs.export import WRITERS, summary
from dotsrs.export.result import write_result
from dotsrs.export.summary import Summary
from dotsrs.export.writer import Footage
from dotsrs.frames import Frame
from dotsrs.origin import is_live, origin_of
from dotsrs.tracking import track
from dotsrs.video import Source

_log = logging.getLogger(__name__)

Status = Literal["done", "skipped", "damaged", "failed"]
Annotator = Callable[[Iterable[Frame]], Iterator[Frame]]


@dataclass(frozen=True)
class Outcome:
    """What became of one clip.

    Attributes:
        source: the input, in a form that is safe to show.
        status: "skipped" if the folder already held this result, and "damaged" if it now holds what could be read.
        error: a line that names the input and the cause, if it is damaged or failed.
        summary: the content of summary.json, unless it failed.
    """

    source: str
    folder: Path
    status: Status
    error: str | None = None
    summary: Summary | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Job:
    """A clip and its folder, by absolute paths. `name` is the source as the user gave it, without a password."""

    source: Source = field(repr=False)
    name: str
    folder: Path

    def ended(self, status: Status, result: Summary) -> Outcome:
        return Outcome(self.name, self.folder, status if result["complete"] else "damaged", result["error"], result)

    def failed(self, error: str) -> Outcome:
        return Outcome(self.name, self.folder, "failed", error)


@dataclass(frozen=True)
class Recipe:
    """What is done with every clip.

    Attributes:
        options: those of `track`.
        settings: a digest of the options, the model and the release.
    """

    options: Mapping[str, Any]
    outputs: list[str]
    annotate: Annotator | None
    settings: str
    force: bool

    def __call__(self, job: Job) -> Outcome:
        try:
            return self._record_live(job) if is_live(job.source) else self._update(job)
        except (OSError, av.FFmpegError) as error:
            cause = error.strerror if isinstance(error, av.FFmpegError) else describe(error)
            return job.failed(f"{job.name}: the result cannot be written: {cause}")

    def interrupted(self, job: Job) -> Outcome:
        """What a job whose outcome was not awaited has left in its folder."""
        folder = ResultFolder(job.folder)
        if is_live(job.source):
            result = _summary(folder)
        else:
            result = self._reusable(folder, Record(origin_of(job.source), self.settings, self.outputs))
        return job.ended("done", result) if result else job.failed(f"{job.name}: interrupted")

    def _update(self, job: Job) -> Outcome:
        folder, record = ResultFolder(job.folder), Record(origin_of(job.source), self.settings, self.outputs)
        folder.recover()
        if not self.force and (result := self._reusable(folder, record)):
            return job.ended("skipped", result)
        if (earlier := folder.record()) and earlier.has_tracks_of(record):
            # Earlier outputs of the same tracks are not stale, so they stay.
            record = replace(record, outputs=[name for name in WRITERS if name in self.outputs + earlier.outputs])
        names = [summary.NAME, *(WRITERS[name].NAME for name in record.outputs)]
        return job.ended("done", self._write(job, record.outputs, folder.replacing(record, names)))

    def _reusable(self, folder: ResultFolder, wanted: Record) -> Summary | None:
        earlier, result = folder.record(), _summary(folder)
        fits = earlier and earlier.has_tracks_of(wanted) and set(wanted.outputs) <= set(earlier.outputs)
        return result if fits and result and result["complete"] and folder.is_intact() else None

    def _record_live(self, job: Job) -> Outcome:
        """It cannot be made again, so it goes straight into a new folder, which no later run touches."""
        return job.ended("done", self._write(job, self.outputs, _new(job.folder)))

    def _write(self, job: Job, outputs: list[str], destination: AbstractContextManager[Path]) -> Summary:
        pictures = self.annotate is not None or any(WRITERS[name].NEEDS_PICTURES for name in outputs)
        with track(job.source, pictures=pictures, **self.options) as tracking, destination as folder:
            video, live = tracking.video, is_live(job.source)
            _log.debug("%s: %dx%d at %.4g frames a second, into %s", job.name, *video.size, video.rate, job.folder)
            footage = Footage(video.size, video.given_rate, live, video.reopen if self.options["every"] > 1 else None)
            frames = tracking if self.annotate is None else self.annotate(tracking)
            return write_result(frames, footage, folder, outputs, {"source": job.name, "rate": video.rate})


def _summary(folder: ResultFolder) -> Summary | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        result: Summary = json.loads((folder.path / summary.NAME).read_bytes())
        return result if isinstance(result["complete"], bool) else None
    return None


@contextmanager
def _new(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True)
    yield folder
