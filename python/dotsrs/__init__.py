"""Find, follow, cut out, name and search the moving things in video."""

from importlib import import_module
from typing import TYPE_CHECKING

from dotsrs._native import __version__
from dotsrs.errors import (
    ArgumentError,
    ClusterError,
    DamagedVideoError,
    DatasetError,
    DotsrsError,
    StoredFileError,
    VideoError,
)

if TYPE_CHECKING:
    from dotsrs.batch import track_batch
    from dotsrs.export.tracks import read_tracks
    from dotsrs.frames import Frame, Objects
    from dotsrs.recognition.recognizer import Recognizer
    from dotsrs.search import Index
    from dotsrs.tracking import Tracker, track

__all__ = [
    "ArgumentError",
    "ClusterError",
    "DamagedVideoError",
    "DatasetError",
    "DotsrsError",
    "Frame",
    "Index",
    "Objects",
    "Recognizer",
    "StoredFileError",
    "Tracker",
    "VideoError",
    "__version__",
    "read_tracks",
    "track",
    "track_batch",
]

# Imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "Frame": "frames",
    "Index": "search",
    "Objects": "frames",
    "Recognizer": "recognition.recognizer",
    "Tracker": "tracking",
    "read_tracks": "export.tracks",
    "track": "tracking",
    "track_batch": "batch",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'dotsrs' has no attribute {name!r}")
    return getattr(import_module(f"dotsrs.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
