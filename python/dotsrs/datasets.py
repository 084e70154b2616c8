"""Labelled clips, from a folder with a subfolder per label or from a label table."""

import csv
import io
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from dotsrs.errors import DatasetError
from dotsrs.video import source_name
from dotsrs.video.clips import search
from dotsrs.video.sequences import are_frames
from dotsrs.video.sources import file, folder, still

MAX_TABLE_BYTES = 64 << 20

_SEPARATORS = ",;\t|"
_COLUMNS = ("path", "label", "group")
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_MAX_NAMED = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    """A clip and what it shows. Clips of one group never straddle a split; a clip with no group stands alone."""

    path: Path
    label: str | None = None
    group: str | None = None


def load_dataset(data: str | PathLike[str], *, unlabelled: bool = False) -> list[Example]:
    """The examples of a folder with one subfolder per label, or of a CSV with the columns path, label and group.

    Args:
        unlabelled: also take clips without a label, a single video, and still images.

    Raises:
        DatasetError: for missing files and for anything ambiguous, before any video is read.
    """
    path, name = Path(data), source_name(data)
    try:
        if not path.exists():
            raise _Flaw("no such file or folder")
        if path.is_dir():
            examples = list(_from_folder(path, unlabelled))
        elif path.suffix.lower() in file.SUFFIXES | still.SUFFIXES:
            if not unlabelled:
                raise _Flaw("one clip has no label: give a folder with a subfolder per label, or a CSV")
            examples = [Example(path)]
        else:
            examples = _from_table(path, unlabelled)
        if not examples:
            raise _Flaw("it holds no clips")
        check_spelling("labels", (example.label for example in examples))
        check_spelling("groups", (example.group for example in examples))
    except (_Flaw, DatasetError, OSError) as error:
        raise DatasetError(f"{name}: {getattr(error, 'strerror', error)}") from None
    return examples


class _Flaw(Exception):
    """What is wrong with a data set, without its name."""


def _from_folder(root: Path, unlabelled: bool) -> Iterator[Example]:
    paths = folder.entries(root)
    loose = folder.with_suffix(paths, file.SUFFIXES)
    if loose and not unlabelled:
        raise _Flaw(f"these videos lie in no label's subfolder: {_some([path.name for path in loose])}")
    yield from map(Example, [*loose, *_pictured(root)] if unlabelled else [])
    for table in folder.with_suffix(paths, frozenset({".csv"})):
        _log.warning("%s: labels are taken from the subfolders; name %s itself to use its groups", root, table.name)
    for subfolder in filter(folder.accepts, paths):
        clips = list(search(subfolder))
        if unlabelled:
            clips = [*(clip for clip in clips if clip != subfolder), *_pictured(subfolder)]
        if not clips:
            _log.warning("%s: no clips in it, so it is no label", subfolder)
        yield from (Example(clip, _tidy(subfolder.name)) for clip in clips)


def _pictured(here: Path) -> list[Path]:
    """The images right in the data's or a label's folder as stills, or the folder itself if they are its frames."""
    paths = folder.entries(here)
    images = folder.with_suffix(paths, still.SUFFIXES)
    if folder.with_suffix(paths, file.SUFFIXES) or not are_frames(images):
        return images
    _log.info("%s: its %d images are taken as the frames of one clip; a CSV can list them as stills", here, len(images))
    return [here]


def _from_table(table: Path, unlabelled: bool) -> list[Example]:
    needed = ["path"] if unlabelled else ["path", "label"]
    examples: dict[str, tuple[int, Example]] = {}
    missing = []
    for line, cells in _records(_text(table), needed):
        if empty := [column for column in needed if not _tidy(cells[column])]:
            raise _Flaw(f"line {line} has no {empty[0]}")
        path = _locate(table.parent, cells["path"])
        if path is None:
            missing.append(f"{source_name(cells['path'].strip())!r} (line {line})")
            continue
        example = Example(path, _tidy(cells["label"]) or None, _tidy(cells["group"]) or None)
        first_line, first = examples.setdefault(os.path.realpath(path), (line, example))
        if (first.label, first.group) != (example.label, example.group):
            raise _Flaw(f"lines {first_line} and {line} give {path.name!r} different labels or groups")
        if first_line != line:
            _log.warning("%s: line %d repeats line %d, and counts once", table, line, first_line)
    if missing:
        raise _Flaw(f"no such file: {_some(missing)}; relative paths start at the table's folder")
    return [example for _, example in examples.values()]


def _text(table: Path) -> str:
    if not table.is_file() or table.stat().st_size > MAX_TABLE_BYTES:
        raise _Flaw(f"a label table must be a file of at most {MAX_TABLE_BYTES >> 20} MiB")
    try:
        return table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise _Flaw('it is not UTF-8 text: save the table as "CSV UTF-8"') from None


def _records(text: str, needed: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the cells of each row below the header."""
    lines = io.StringIO(text).readlines()
    above, separator, header = _header(lines, needed)
    if twice := [column for column in _COLUMNS if header.count(column) > 1]:
        raise _Flaw(f"line {above} has two columns called {twice[0]!r}")
    width = max(place for place, name in enumerate(header) if name) + 1
    rows = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
    try:
        for row in rows:
            line = above + rows.line_num
            cells = dict.fromkeys(_COLUMNS, "") | dict(zip(header, row, strict=False))
            if not _tidy("".join(row)) or _names(row) == header:
                continue
            if _tidy("".join(row[width:])):
                raise _Flaw(f"line {line} has more cells than the header; quote a cell that holds {separator!r}")
            if any("\n" in cells[column].strip() for column in _COLUMNS):
                raise _Flaw(f"a cell that ends on line {line} spans lines; is a quote left open?")
            if _CONTROL.search(_tidy(cells["label"] + cells["group"])):
                raise _Flaw(f"line {line} has a control character in its label or group")
            yield line, cells
    except csv.Error as error:
        raise _Flaw(f"line {above + rows.line_num}: {error}") from None


def _header(lines: list[str], needed: list[str]) -> tuple[int, str, list[str]]:
    """The first line that names the needed columns: its number, its separator and its names."""
    for number, line in enumerate(lines, 1):
        if "path" in line.casefold() and len(line) < csv.field_size_limit():
            readings = {
                mark: _names(next(csv.reader([line], delimiter=mark, skipinitialspace=True))) for mark in _SEPARATORS
            }
            for separator, names in readings.items():
                if set(needed) <= set(names):
                    return number, separator, names
    raise _Flaw(f"no line names the column{'s' * (len(needed) > 1)} {' and '.join(needed)}")


def _names(row: list[str]) -> list[str]:
    return [_tidy(cell).casefold() for cell in row]


def _locate(base: Path, cell: str) -> Path | None:
    """The cell as it stands, or else without stray spaces and with Windows' backslashes turned."""
    spellings = (cell, cell.strip(), cell.strip().replace("\\", "/"))
    paths = (base / os.path.expanduser(spelling) for spelling in spellings)  # noqa: PTH111 (Path's raises for "~x")
    return next(filter(os.path.exists, paths), None)


def _tidy(text: str) -> str:
    """Without differences that nobody can see."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def folded(name: str) -> str:
    """The same for all names that a reader would take for the same."""
    return _tidy(name).casefold().replace(" ", "")


def check_spelling(what: str, names: Iterable[str | None]) -> None:
    """Refuse two spellings of one name."""
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(filter(None, names)):
        if (other := spellings.setdefault(folded(name), name)) != name:
            raise DatasetError(f"the {what} {other!r} and {name!r} differ only by case or spaces: spell them alike")


def _some(names: list[str]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
