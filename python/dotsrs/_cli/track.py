"""`dotsrs track`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dotsrs._cli import console
from dotsrs._cli.shared import FAILED

if TYPE_CHECKING:
    from dotsrs.batch import Outcome

_INPUTS = "Video files, folders of frames, folders of videos, stream URLs or camera numbers."
_REGION = "Keep only objects centred in this box x0,y0,x1,y1 or polygon x,y,x,y,x,y,... in pixels. Repeat for more."


def track(
    inputs: Annotated[list[str], Argument(metavar="VIDEO...", help=_INPUTS)],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Each clip gets a folder in here.")],
    masks: Annotated[bool, Option("--masks", help="Cut the objects out: a PNG for each frame.")] = False,
    video: Annotated[bool, Option("--video", help="Draw the result on the clip: overlay.mp4.")] = False,
    clips: Annotated[bool, Option("--clips", help="Save the stretches in which something moves.")] = False,
    format: Annotated[list[str] | None, Option(metavar="mot,coco,csv", help="Write these formats too.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a timeline page; implies --video.")] = None,
    model: Annotated[Path | None, Option("--model", metavar="MODEL", help="Label objects with this model.")] = None,
    segments: Annotated[int | None, Option(metavar="K", help="Fix the number of segments, with background.")] = None,
    start: Annotated[str | None, Option(metavar="T", help="Begin at this time: seconds or hh:mm:ss.")] = None,
    end: Annotated[str | None, Option(metavar="T", help="Stop at this time.")] = None,
    every: Annotated[int, Option(metavar="N", help="Look at one frame in N.")] = 1,
    region: Annotated[list[str] | None, Option(metavar="X,Y,...", help=_REGION)] = None,
    ignore: Annotated[list[str] | None, Option(metavar="X,Y,...", help="Drop objects centred in this region.")] = None,
    min_size: Annotated[float, Option(metavar="PIXELS", help="Drop boxes whose longer side is shorter.")] = 0,
    min_duration: Annotated[str, Option(metavar="T", help="Drop objects that are seen for less time.")] = "0",
    force: Annotated[bool, Option("--force", help="Redo clips whose result is already complete.")] = False,
) -> int:
    """Find and follow the moving things in videos.

    Writes tracks.jsonl and summary.json to DIR/<clip>/. A rerun skips what is complete.
    """
    from dotsrs.batch import track_batch

    with console.progress("Tracking"):
        outcomes = track_batch(
            inputs,
            output,
            masks=masks,
            video=video,
            clips=clips,
            format=format or (),
            report=report,
            model=model,
            segments=segments,
            start=start,
            end=end,
            every=every,
            region=region,
            ignore=ignore,
            min_size=min_size,
            min_duration=min_duration,
            force=force,
            on_outcome=_show,
        )
    if report:
        console.say(f"The report is {report}")
    counts = Counter(outcome.status for outcome in outcomes)
    failed = counts["failed"] + counts["damaged"]
    kept = f" ({counts['damaged']} kept in part)" if counts["damaged"] else ""
    console.say(f"{counts['done']} done, {counts['skipped']} skipped, {failed} failed{kept}")
    return FAILED if failed else 0


def _show(outcome: "Outcome") -> None:
    from dotsrs.export.summary import label_counts

    if outcome.error:
        console.complain(outcome.error)
    if summary := outcome.summary:
        note = {"skipped": " (from an earlier run)", "damaged": " (incomplete)"}.get(outcome.status, "")
        tracks, frames = _counted(len(summary["tracks"]), "track"), _counted(summary["frames"], "frame")
        line, labels = f"{outcome.folder}: {tracks} in {frames}{note}", label_counts(summary)
        console.result(f"{line}: {labels}" if labels else line, go_on=True)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
