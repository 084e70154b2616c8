"""From the inputs that a user names to the clips in them, each with an output folder of its own."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath

from dotsrs.video.feed import Source
from dotsrs.video.sources import file, folder, kind_of, source_name, still

_UNSAFE = re.compile(r"[\x00-\x1f\x7f\\/]" if os.name != "nt" else r'[\x00-\x1f\x7f\\/<>:"|?*]|[. ]$')
_MAX_NAME_BYTES = 240  # file systems take 255, and a number may be added
_RESULT_MARK = "tracks.jsonl"

_Parts = tuple[str, ...]


@dataclass(frozen=True)
class Clip:
    """An input.

    Attributes:
        source: what `read` takes. It may hold a password: show `source_name(source)` instead.
        name: a relative folder, with "/" between its parts, that neither is nor lies in another clip's.
    """

    source: Source
    name: str

    def __repr__(self) -> str:
        return f"Clip({source_name(self.source)!r}, {self.name!r})"


def find_clips(
    inputs: Iterable[Source], *, stills: bool = False, exclude: str | PathLike[str] | None = None
) -> list[Clip]:
    """The clips in files, folders of frames, folders of videos, URLs and cameras, in the order given.

    An input that is missing or holds nothing stays in the list, to fail by itself when it is read.

    Args:
        stills: take each image in a folder as a clip of its own, and no folder as frames.
        exclude: a folder that is not searched, such as the one that results go to.
    """
    found: list[tuple[Source, _Parts]] = []
    for source in [inputs] if isinstance(inputs, str | PathLike | int) else inputs:
        kind, name = kind_of(source), source_name(source)
        if kind.CAN_STALL:
            found.append((source, (re.sub(r"[^\w.]+", "-", name.split("://")[-1]).strip("-.") or "stream",)))
        elif kind is folder:
            root = Path(name)
            paths = list(search(root, stills=stills, exclude=exclude)) or [root]
            found += [(path, _parts(path, root)) for path in paths]
        else:
            found.append((source, (Path(name).stem,)))
    names = _distinct([tuple(map(_safe, parts)) for _, parts in found])
    return [Clip(source, name) for (source, _), name in zip(found, names, strict=True)]


def search(root: Path, *, stills: bool = False, exclude: str | PathLike[str] | None = None) -> Iterator[Path]:
    """The videos and the folders of frames in and under a folder."""
    return _search(root, stills, {os.path.realpath(exclude)} if exclude else set())


def _search(here: Path, stills: bool, barred: set[str]) -> Iterator[Path]:
    barred = barred | {os.path.realpath(here)}  # links may lead in a circle
    try:
        paths = folder.entries(here)
    except OSError:
        yield here  # reading it reports the cause
        return
    videos, images = folder.with_suffix(paths, file.SUFFIXES), folder.with_suffix(paths, still.SUFFIXES)
    clips = {*videos, *images} if stills else set(videos)
    below: list[Path] = []
    for path in paths:
        if path in clips:
            below.append(path)
        elif folder.accepts(path) and os.path.realpath(path) not in barred and not os.path.lexists(path / _RESULT_MARK):
            below += _search(path, stills, barred)
    # Images that are outnumbered by the clips below them are posters or plots, not frames.
    if not stills and len(images) > len(below) and all(path.suffix.lower() == ".gif" for path in videos):
        below = [here, *(path for path in below if path not in clips)]
    yield from below


def _parts(path: Path, root: Path) -> _Parts:
    if path == root:
        return (Path(os.path.abspath(root)).name,)  # noqa: PTH100 (resolve would follow a link to another name)
    return (*path.relative_to(root).parts[:-1], path.name if folder.accepts(path) else path.stem)


def _safe(part: str) -> str:
    part = os.fsencode(_UNSAFE.sub("_", part))[:_MAX_NAME_BYTES].decode(errors="ignore")
    return part if part.strip(". ") else "clip"


def _distinct(wishes: list[_Parts]) -> list[str]:
    """Number the names that are taken, or that are a folder above another. A free name is never given to another."""
    keys = [PurePosixPath(unicodedata.normalize("NFC", "/".join(parts)).casefold()) for parts in wishes]
    above = {parent for key in keys for parent in key.parents}
    reserved, given = above | set(keys), set(above)
    numbers: dict[PurePosixPath, int] = {}
    names = []
    for parts, key in zip(wishes, keys, strict=True):
        ending = ""
        while key in given and (not ending or key.with_name(key.name + ending) in reserved):
            numbers[key] = numbers.get(key, 1) + 1
            ending = f"-{numbers[key]}"
        given.add(key)
        reserved.add(key.with_name(key.name + ending))
        names.append("/".join(parts) + ending)
    return names
