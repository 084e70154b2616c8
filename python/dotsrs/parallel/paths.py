"""Paths that lead to the same file whoever opens them, and whenever."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_OF_THIS_PROCESS = re.compile(r"/+(dev/(fd/|std(in|out|err)$)|proc/(self|thread-self)/)")


@dataclass(frozen=True)
class Pinned:
    """An absolute path, with the `name` that the user gave it by."""

    path: str
    name: str

    def __fspath__(self) -> str:
        return self.path


def plain(item: T) -> T | str:
    """A path of the user's own class, which another process may not know, as text. Anything else is left as it is."""
    is_foreign = isinstance(item, os.PathLike) and type(item) not in (type(Path()), Pinned)
    return os.fsdecode(item) if is_foreign else item  # type: ignore[arg-type]


def is_private(item: object) -> bool:
    """Whether an input, or its `source`, is a path such as /dev/stdin, which leads elsewhere in another process."""
    path = getattr(item, "source", item)
    return isinstance(path, str | os.PathLike) and _OF_THIS_PROCESS.match(os.path.normpath(path)) is not None
