"""Files that are never half written, and the one format of stored models and indexes.

A stored file is a safetensors file: arrays and JSON, nothing that runs. Its header's metadata has one entry, "dotsrs",
which is eight hex digits and then JSON with the kind, the version and the caller's values. The digits are the CRC-32 of
all the other bytes of the file.
"""

import errno
import json
import os
import secrets
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from dotsrs.errors import ArgumentError, StoredFileError

MAX_FILE_BYTES = 16 << 30
MAX_HEADER_BYTES = 64 << 20

_DRAFTS = ".dotsrs-writing-"
_LENGTH_BYTES = 8  # a safetensors file starts with the length of its header
_OPENING = b'{"__metadata__":{"dotsrs":"'
_CHECKSUM_AT = _LENGTH_BYTES + len(_OPENING)
_CHECKSUM_DIGITS = 8
_CHUNK_BYTES = 1 << 20
_DTYPES = {"BOOL": "?"} | {f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "UIF" for size in (1, 2, 4, 8)}

FilePath = str | PathLike[str]


def check_writable(path: FilePath, *, folder: bool = False) -> None:
    """Refuse, before the work, a place for a file or a `folder` that cannot be written. Nothing is left there."""
    name, target = os.fspath(path), Path(os.path.realpath(path))
    try:
        with suppress(FileNotFoundError):
            if not (stat.S_ISDIR if folder else stat.S_ISREG)(target.stat().st_mode):
                raise ArgumentError(f"{name}: cannot be written: it is not a {'folder' if folder else 'file'}")
        nearest = next(filter(os.path.isdir, [target, *target.parents]), target)
        tempfile.TemporaryFile(dir=nearest).close()  # permissions alone do not tell, on a share or a read-only disk
    except OSError as error:
        raise ArgumentError(f"{name}: cannot be written: {error.strerror}") from None


def check_replaceable(path: FilePath, kind: str, newest_version: int) -> None:
    """As `check_writable`, and refuse to overwrite anything but a stored file of this kind."""
    check_writable(path)
    if holds_something(path):
        try:
            load(path, kind, newest_version)
        except StoredFileError as error:
            raise ArgumentError(f"{error}; it is kept, so remove it or give the {kind} another name") from None


def holds_something(path: FilePath) -> bool:
    """An empty file, as `mktemp` makes one, is as good as none."""
    return Path(path).exists() and not (Path(path).is_file() and Path(path).stat().st_size == 0)


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Give a temporary path to write to, which takes the place of `path` if the block ends without an error.

    Whatever happens, `path` holds its old content or all of the new. The temporary file has the same suffix and lies in
    a hidden folder beside it. Missing folders are made, and the drafts that killed writers left there are deleted.

        with replacing("summary.json") as draft:
            draft.write_text(text)
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    with _draft_beside(target) as draft:
        if target.is_file():
            shutil.copymode(target, draft)
        elif target.exists():
            raise FileExistsError(errno.EEXIST, "it is a folder or a device, not a file", os.fspath(path))
        yield draft
        _sync(draft, os.O_RDWR)
        draft.replace(target)
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        _sync(target.parent, os.O_RDONLY)


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    """An empty file in a folder of its own, which also takes a library's temporary files. A lock shows it is in use."""
    from filelock import FileLock

    for other in target.parent.glob(f"{_DRAFTS}*/draft*"):
        with suppress(OSError):  # its writer is alive, or is another user
            with FileLock(other.with_name("lock"), timeout=0):
                pass
            shutil.rmtree(other.parent)
    folder = target.with_name(f"{_DRAFTS}{secrets.token_hex(6)}")
    draft, lock = folder / f"draft{target.suffix[:16]}", FileLock(folder / "lock")
    try:
        folder.mkdir()
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(target)) from None
    try:
        with suppress(OSError):  # a file system without locks
            lock.acquire()
        draft.touch()
        yield draft
    finally:
        lock.release()
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def locked(path: FilePath) -> Iterator[None]:
    """Keep other writers of `path` waiting, for a load, a change and a save. The lock dies with its process."""
    from filelock import FileLock  # slow to import, and most commands lock nothing

    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire()
    except OSError as error:
        raise StoredFileError(f"{os.fspath(path)}: cannot be locked for writing: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def save(path: FilePath, kind: str, version: int, meta: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Store JSON values and arrays of real numbers, atomically. What `load` would refuse by size is not written."""
    name = os.fspath(path)
    record = "0" * _CHECKSUM_DIGITS + json.dumps({"kind": kind, "version": version, "meta": meta})
    tensors = {key: np.require(array, requirements="C") for key, array in arrays.items()}
    try:
        with replacing(path) as draft:
            mode = draft.stat().st_mode
            safetensors.numpy.save_file(tensors, draft, {"dotsrs": record})
            draft.chmod(mode)  # safetensors leaves a file that only its owner can read
            with draft.open("r+b") as file:
                _, checksum = _checksums(file, name, kind)
                file.seek(_CHECKSUM_AT)
                file.write(checksum)
    except (OSError, safetensors.SafetensorError) as error:
        raise StoredFileError(f"{name}: cannot be written: {getattr(error, 'strerror', None) or error}") from error


def load(path: FilePath, kind: str, newest_version: int) -> tuple[int, dict[str, Any], dict[str, NDArray[Any]]]:
    """The version, the values and the arrays of a stored file of this kind. Anything else is a `StoredFileError`."""
    name = os.fspath(path)
    try:
        if not stat.S_ISREG(Path(path).stat().st_mode):
            raise StoredFileError(f"{name}: not a dotsrs {kind}, but a folder or a device")
        with Path(path).open("rb") as file:
            stated, actual = _checksums(file, name, kind)
            if stated != actual:
                raise StoredFileError(f"{name}: the file is damaged or cut short (its checksum is wrong)")
            file.seek(0)
            header = json.loads(file.read(min(int.from_bytes(file.read(_LENGTH_BYTES), "little"), MAX_HEADER_BYTES)))
            version, meta = _record(header.pop("__metadata__")["dotsrs"], name, kind, newest_version)
            return version, meta, dict(_arrays(file, header))
    except OSError as error:
        raise StoredFileError(f"{name}: cannot be read: {error.strerror or error}") from error
    except MemoryError as error:
        raise StoredFileError(f"{name}: the file is too large for the memory that is free") from error
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise StoredFileError(f"{name}: not a dotsrs {kind}: its header is malformed") from error


def _arrays(file: BinaryIO, header: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """safetensors' own reader opens the file anew, when a writer may have replaced it, and hangs if memory runs out."""
    left = os.fstat(file.fileno()).st_size - file.tell()
    for key, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        begin, end = entry["data_offsets"]
        if not 0 <= end - begin <= left:
            raise ValueError("an array lies outside the file")
        left -= end - begin
        yield key, np.fromfile(file, np.uint8, end - begin).view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])


def _checksums(file: BinaryIO, name: str, kind: str) -> tuple[bytes, bytes]:
    """The checksum that a file states and the one that it has. A foreign or oversized file is refused unread."""
    head = file.read(_CHECKSUM_AT)
    if head[_LENGTH_BYTES:] != _OPENING:
        raise StoredFileError(f"{name}: not a dotsrs {kind}" if head else f"{name}: the file is empty")
    size, header_size = os.fstat(file.fileno()).st_size, int.from_bytes(head[:_LENGTH_BYTES], "little")
    if size > MAX_FILE_BYTES or MAX_HEADER_BYTES < header_size < size:
        limits = f"{MAX_FILE_BYTES >> 30} GiB in all and {MAX_HEADER_BYTES >> 20} MiB of names and settings"
        raise StoredFileError(f"{name}: the file is past the limit of {limits}")
    stated, checksum = file.read(_CHECKSUM_DIGITS), zlib.crc32(head)
    while chunk := file.read(_CHUNK_BYTES):
        checksum = zlib.crc32(chunk, checksum)
    return stated, b"%08x" % checksum


def _record(text: str, name: str, kind: str, newest_version: int) -> tuple[int, dict[str, Any]]:
    match json.loads(text[_CHECKSUM_DIGITS:]):
        case {"kind": str(other)} if other != kind:
            raise StoredFileError(f"{name}: it is a dotsrs {other[:40]!r} file, where {kind!r} is needed")
        case {"version": int(version)} if version > newest_version:
            raise StoredFileError(f"{name}: the {kind} is from a newer release (format {version}); update dotsrs")
        case {"kind": str(), "version": int(version), "meta": dict(meta)}:
            return version, meta
    raise ValueError("no kind, version and values")


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
