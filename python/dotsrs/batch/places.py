"""Which folder each clip's result goes to, so that none replaces that of another input from an earlier run."""

import os
import re
from collections.abc import Sequence
from functools import cache
from itertools import chain, count
from pathlib import Path

from dotsrs.batch.folder import ResultFolder
from dotsrs.export.tracks import Tracks
from dotsrs.origin import is_live, origin_of
from dotsrs.video import Clip, source_name

_NUMBERS = re.compile(r"(-\d+)+$")


def place(clips: Sequence[Clip], output: Path) -> list[Path]:
    """For each clip, the folder of its earlier result; else the one of its name; else that name with a number."""
    earlier_in = cache(_earlier_in)
    wishes = [output / clip.name for clip in clips]
    folders: dict[int, Path] = {}
    for number, (clip, wish) in enumerate(zip(clips, wishes, strict=True)):
        path = Path(source_name(clip.source))
        earlier = earlier_in(wish.parent).get((os.path.realpath(path), _NUMBERS.sub("", wish.name)), [])
        # Links called take-1 and take-2 may lead to one file, and their numbers are part of their names.
        stem = wish.name if wish.name in (path.stem, path.name) else ""
        if own := [folder for folder in earlier if folder.name.startswith(stem)]:
            folders[number] = wish if wish in own else own[0]
            earlier.remove(folders[number])
    given, wished = {_folded(folder) for folder in folders.values()}, {_folded(wish) for wish in wishes}
    for number, (clip, wish) in enumerate(zip(clips, wishes, strict=True)):
        if number not in folders:
            numbered = (wish.with_name(f"{wish.name}-{ending}") for ending in count(2))
            choices = chain([wish], (folder for folder in numbered if _folded(folder) not in wished))
            folders[number] = next(path for path in choices if _folded(path) not in given and _is_open(path, clip))
            given.add(_folded(folders[number]))
    return [folders[number] for number in range(len(clips))]


def _earlier_in(parent: Path) -> dict[tuple[str, str], list[Path]]:
    """The results in a folder, by their input's path and their name without a number."""
    found: dict[tuple[str, str], list[Path]] = {}
    for folder in sorted(parent.glob("*")):
        if record := ResultFolder(folder).record():
            found.setdefault((record.origin.path, _NUMBERS.sub("", folder.name)), []).append(folder)
    return found


def _is_open(folder: Path, clip: Clip) -> bool:
    if not os.path.lexists(folder):
        return True
    if is_live(clip.source) or not folder.is_dir():
        return False
    origin = origin_of(clip.source)
    if record := ResultFolder(folder).record():
        return record.origin.is_same_input(origin)
    return os.path.realpath(folder) != origin.path and not (folder / Tracks.NAME).exists()


def _folded(folder: Path) -> str:
    return str(folder).casefold()  # some file systems ignore case
