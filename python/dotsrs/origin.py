"""Telling whether an input is the one that an earlier result was made from."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from dotsrs.video import Source, source_name
from dotsrs.video.sources import folder, kind_of, still

SAMPLE_BYTES = 1 << 16


@dataclass(frozen=True)
class Origin:
    """An input on disk.

    Attributes:
        path: with links resolved.
        content: a digest of its size, its start and its end, which a copy or a move keeps.
        written: a digest of when it was last changed.
    """

    path: str
    content: str
    written: str

    def is_same_input(self, other: "Origin") -> bool:
        """Whether this is the other one, maybe changed or maybe moved."""
        return self.path == other.path or self.content == other.content


def is_live(source: Source) -> bool:
    """Whether reading a source again may give other pictures, with no way to tell."""
    return kind_of(source).CAN_STALL


def origin_of(source: Source) -> Origin:
    path = Path(os.path.realpath(source_name(source)))
    try:
        files = folder.with_suffix(folder.entries(path), still.SUFFIXES) if path.is_dir() else [path]
        states = [file.stat() for file in files]
        samples = [_sample(file) for file in files[:1] + files[1:][-1:] if file.is_file()]
    except OSError:  # reading it reports the cause
        return Origin(str(path), digest(path), "")
    content = digest([state.st_size for state in states], samples)
    return Origin(str(path), content, digest([state.st_mtime_ns for state in states]))


def digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


def _sample(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(SAMPLE_BYTES)
        file.seek(-len(start), os.SEEK_END)
        return hashlib.sha256(start + file.read(SAMPLE_BYTES)).hexdigest()
