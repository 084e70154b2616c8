"""A clip's folder, whose result is replaced as a whole and whose other files are left alone.

A result is written into a hidden draft. When it is whole, the draft is renamed to `_READY` and its files are moved into
place, summary.json out first and in last. Whoever finds a `_READY` that a crash has left finishes the move.

A hidden record lists the files that dotsrs wrote. No other file is ever deleted or overwritten.
"""

import errno
import json
import os
import re
import secrets
import shutil
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from dotsrs.export import summary
from dotsrs.origin import Origin
from dotsrs.storage import locked

TIDY_SECONDS = 0.3
"""How long Ctrl-C waits for a draft to be deleted. The next run deletes what is left."""

_RECORD = ".dotsrs-record"
_READY = ".dotsrs-ready"
_DRAFT = ".dotsrs-draft-"
_OLD = ".old"
_ENTRY = re.compile(r"(\d+) (\w[\w.]*(?:/\w[\w.]*)?)\n")  # a size and a name, which cannot lead out of the folder


@dataclass(frozen=True)
class Record:
    """How a result was made.

    Attributes:
        settings: a digest of all else that the tracks depend on.
        outputs: the names of its writers.
    """

    origin: Origin
    settings: str
    outputs: list[str]

    def has_tracks_of(self, other: "Record") -> bool:
        ours, theirs = ((record.origin.content, record.origin.written, record.settings) for record in (self, other))
        return ours == theirs


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def record(self) -> Record | None:
        """That of the newest result, if there is one."""
        for folder in (self.path / _READY, self.path):
            with suppress(OSError, ValueError, KeyError, TypeError), (folder / _RECORD).open("rb") as lines:
                head = json.loads(lines.readline())
                return Record(Origin(**head["origin"]), head["settings"], list(head["outputs"]))
        return None

    def is_intact(self) -> bool:
        """Whether each file of the result is there, at its size."""
        try:
            return all((self.path / name).stat().st_size == size for name, size in _listed(self.path))
        except OSError:
            return False

    def recover(self) -> None:
        """Finish what a crash has left."""
        if any(self.path.glob(f"{_DRAFT}*")) or (self.path / _READY).exists():
            with self._held():
                pass

    @contextmanager
    def replacing(self, record: Record, names: Iterable[str]) -> Iterator[Path]:
        """Give a folder to write `names` into. They replace the earlier result if the block ends without an error."""
        self.path.mkdir(parents=True, exist_ok=True)
        with self._held():
            if (earlier := self.record()) and not earlier.origin.is_same_input(record.origin):
                raise FileExistsError(errno.EEXIST, "another run has just put another clip there", str(self.path))
            self._check_free(name for name in names if not (self.path / name).is_dir())
            draft = self._new_draft()
            draft.mkdir()
            try:
                yield draft
                self._check_free(_files(draft))
                _write_record(draft, record)
                draft.rename(self.path / _READY)
                self._move_in()
            except BaseException:
                self._move_in()
                tidying = threading.Thread(target=shutil.rmtree, args=(draft, True), daemon=True)
                tidying.start()
                tidying.join(TIDY_SECONDS)
                raise
            self._sweep()

    @contextmanager
    def _held(self) -> Iterator[None]:
        with locked(self.path / "dotsrs"):
            self._move_in()
            self._sweep()
            yield

    def _new_draft(self) -> Path:
        return self.path / f"{_DRAFT}{secrets.token_hex(6)}"

    def _sweep(self) -> None:
        for draft in self.path.glob(f"{_DRAFT}*"):
            shutil.rmtree(draft, ignore_errors=True)

    def _check_free(self, names: Iterable[str]) -> None:
        taken = {name for name in names if os.path.lexists(self.path / name)}
        taken.difference_update(name for name, _ in _listed(self.path))
        if taken:
            raise FileExistsError(errno.EEXIST, "it is in the way, and dotsrs did not write it", self.path / min(taken))

    def _move_in(self) -> None:
        """Put a ready result in place. It can be cut short at any point and run again."""
        ready = self.path / _READY
        if not ready.exists():
            return
        if (ready / _RECORD).exists():
            self._move_out(ready / _OLD)
            order = {summary.NAME: 1, _RECORD: 2}
            for new in sorted(set(ready.iterdir()) - {ready / _OLD}, key=lambda path: order.get(path.name, 0)):
                merged = new.is_dir() and (self.path / new.name).is_dir()
                for path in new.iterdir() if merged else [new]:
                    path.replace(self.path / path.relative_to(ready))
        ready.rename(self._new_draft())

    def _move_out(self, trash: Path) -> None:
        """Take the earlier result away. A folder that holds nothing else goes in one step, however full it is."""
        ours = Counter(name.partition("/")[0] for name, _ in _listed(self.path) if os.path.lexists(self.path / name))
        trash.mkdir(exist_ok=True)
        for name in sorted(ours, key=lambda name: name != summary.NAME):
            if not (self.path / name).is_dir() or ours[name] == sum(1 for _ in os.scandir(self.path / name)):
                (self.path / name).replace(trash / name)
        for name, _ in _listed(self.path):
            (self.path / name).unlink(missing_ok=True)
        (self.path / _RECORD).unlink(missing_ok=True)


def _files(folder: Path) -> Iterator[str]:
    for path in folder.iterdir():
        if path.is_dir():
            yield from (f"{path.name}/{entry.name}" for entry in os.scandir(path))
        elif path.name != _RECORD:
            yield path.name


def _write_record(draft: Path, record: Record) -> None:
    """A line for the record, then one for each file: an hour of masks need not be in memory at once."""
    with (draft / _RECORD).open("w", encoding="utf-8") as lines:
        print(json.dumps(asdict(record)), file=lines)
        lines.writelines(f"{(draft / name).stat().st_size} {name}\n" for name in _files(draft))
    for path in draft.iterdir():
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file)


def _listed(folder: Path) -> Iterator[tuple[str, int]]:
    with suppress(FileNotFoundError), (folder / _RECORD).open(encoding="utf-8", errors="replace") as lines:
        for line in islice(lines, 1, None):
            if entry := _ENTRY.fullmatch(line):
                yield entry[2], int(entry[1])
