"""`track_batch`: from inputs and settings to a job for each clip."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import dotsrs
from dotsrs import parallel
from dotsrs.batch.folder import ResultFolder
from dotsrs.batch.job import Annotator, Job, Outcome, Recipe
from dotsrs.batch.places import place
from dotsrs.batch.report import write_track_report
from dotsrs.errors import ArgumentError, DotsrsError
from dotsrs.export import WRITERS
from dotsrs.origin import digest, is_live
from dotsrs.reports.page import check_page_path
from dotsrs.storage import FilePath, check_writable
from dotsrs.tracking.motion import check_segments
from dotsrs.tracking.selection import Regions, Selection
from dotsrs.video import Source, Time, find_clips, pinned, source_name
from dotsrs.video.span import Span


def track_batch(
    inputs: Source | Iterable[Source],
    output: FilePath,
    *,
    masks: bool = False,
    video: bool = False,
    clips: bool = False,
    format: str | Iterable[str] = (),
    report: FilePath | None = None,
    model: FilePath | None = None,
    segments: int | None = None,
    start: Time | None = None,
    end: Time | None = None,
    every: int = 1,
    region: Regions | None = None,
    ignore: Regions | None = None,
    min_size: float = 0,
    min_duration: Time = 0,
    force: bool = False,
    on_outcome: Callable[[Outcome], object] | None = None,
) -> list[Outcome]:
    """Do what `dotsrs track` does: track each clip in `inputs` into a folder of its own under `output`.

    A bad clip is an outcome, not an error. One that is complete for the same input and settings is skipped.
    The settings that are not listed here are those of `track`.

    Args:
        inputs: files, folders of frames, folders of videos, URLs and cameras.
        masks, video, clips: whether to write the masks, the overlay and the stretches with movement.
        format: any of "mot", "coco" and "csv".
        report: an HTML page to write. It brings the overlay with it.
        model: a saved `Recognizer`, to label the objects.
        force: skip nothing.
        on_outcome: called for each clip as it ends, in the order of the inputs.
    """
    check_segments(segments)
    span, selection = Span.of(start, end, every), Selection.of(region, ignore, min_size, min_duration)
    options = {"masks": masks, "segments": segments, "start": start, "end": end, "every": every} | vars(selection)
    check_writable(output, folder=True)
    if report is not None:
        check_page_path(report)
        report = Path(report).absolute()
    paged = report is not None
    wanted = {"tracks": True, "masks": masks, "video": video or paged, "clips": clips, "thumbnails": paged}
    wanted |= dict.fromkeys(_formats(format), True)
    annotate = None if model is None else _annotator(model)
    settings = digest(dotsrs.__version__, masks, segments, span, selection, model and _file_digest(model))
    recipe = Recipe(options, [name for name in WRITERS if wanted.get(name)], annotate, settings, force)

    found = find_clips(inputs, exclude=output)  # type: ignore[arg-type]
    folders = place(found, Path(output))
    jobs = [
        Job(pinned(clip.source), source_name(clip.source), folder.absolute())
        for clip, folder in zip(found, folders, strict=True)
    ]
    live = sum(is_live(clip.source) for clip in found)
    outcomes = []
    try:
        with closing(parallel.map_clips(recipe, jobs, live=live)) as results:
            for result, job, folder in zip(results, jobs, folders, strict=True):
                outcomes.append(_failed(job, result) if isinstance(result, DotsrsError) else result)
                if on_outcome:
                    on_outcome(_as_given(outcomes[-1], folder))
    except KeyboardInterrupt:
        if live and report is not None:  # it is the usual end of a live source, and no rerun could make the page
            write_track_report(report, [*outcomes, *map(recipe.interrupted, jobs[len(outcomes) :])])
        raise
    if report is not None:
        write_track_report(report, outcomes)
    return list(map(_as_given, outcomes, folders))


def _failed(job: Job, error: DotsrsError) -> Outcome:
    with suppress(OSError, DotsrsError):
        ResultFolder(job.folder).recover()  # a worker that was killed leaves its draft
    return job.failed(str(error))


def _as_given(outcome: Outcome, folder: Path) -> Outcome:
    """With its folder spelled as the caller spelled it."""
    error = outcome.error and outcome.error.replace(f": {outcome.folder}{os.sep}", f": {folder}{os.sep}")
    return replace(outcome, folder=folder, error=error)


def _formats(wishes: str | Iterable[str]) -> list[str]:
    offered = [name for name, writer in WRITERS.items() if writer.IS_FORMAT]
    names = (wishes if isinstance(wishes, str) else ",".join(wishes)).replace(",", " ").lower().split()
    if unknown := [name for name in names if name not in offered]:
        raise ArgumentError(f"{unknown[0]!r} is not a format: choose from {', '.join(offered)}")
    return names


def _annotator(model: FilePath) -> Annotator:
    """Not a `Recognizer`, whose scikit-learn takes longer to import than a short clip takes to track."""
    from dotsrs.recognition.model import Model
    from dotsrs.recognition.naming import annotate

    return partial(annotate, Model.load(model))


def _file_digest(path: FilePath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
