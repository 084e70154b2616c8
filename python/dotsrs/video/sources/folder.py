"""A folder of frames."""

import os
import re
from dataclasses import replace
from pathlib import Path

import av

from dotsrs.video.feed import ASSUMED_RATE, Feed, Pictures, Source, Unreadable
from dotsrs.video.sources import file, still
from dotsrs.video.sources.file import name
from dotsrs.video.span import Span

__all__ = ["CAN_STALL", "accepts", "entries", "name", "open_feed", "with_suffix"]

CAN_STALL = False

_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}
_MAX_NAMED_FAULTS = 3


def accepts(source: Source) -> bool:
    return os.path.isdir(name(source))  # noqa: PTH112 (Path.is_dir raises for a name that is too long or forbidden)


def open_feed(source: Source, span: Span) -> Feed:
    try:
        paths = entries(Path(name(source)))
    except OSError as error:
        raise Unreadable(error.strerror) from None
    if with_suffix(paths, file.SUFFIXES - {".gif"}):
        raise Unreadable("it is a folder of videos, not one video")
    if not (frames := with_suffix(paths, still.SUFFIXES)):
        raise Unreadable("the folder holds no video and no images")
    faults: set[str] = set()
    return Feed(_pictures(frames, span.indices(len(frames), ASSUMED_RATE), faults), frames=len(frames), faults=faults)


def entries(folder: Path) -> list[Path]:
    """What a file manager would show of a folder, in its order: frame10 follows frame9."""
    visible = (path for path in folder.iterdir() if not path.name.startswith(".") and path.name not in _SYSTEM_FOLDERS)
    return sorted(visible, key=_natural_order)


def with_suffix(paths: list[Path], suffixes: frozenset[str]) -> list[Path]:
    return [path for path in paths if path.suffix.lower() in suffixes and not accepts(path)]


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


def _pictures(frames: list[Path], wanted: range, faults: set[str]) -> Pictures:
    size = None
    for index, path in enumerate(frames):
        if size is not None and index not in wanted:
            continue
        try:
            picture, causes = still.load(path)
        except (Unreadable, av.FFmpegError) as error:
            picture, causes = None, {str(error)}
        if causes and index in wanted:
            faults.add(f"{path.name}: {min(causes)}" if len(faults) < _MAX_NAMED_FAULTS else "more images are damaged")
        if picture is not None:
            size = size or picture.size
            yield replace(picture, index=index, time=index / ASSUMED_RATE, size=size)
    if size is None:
        raise Unreadable("; ".join(["none of its images can be read", *sorted(faults)[:1]]))
