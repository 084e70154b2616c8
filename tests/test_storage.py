import os
import pickle
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from dotsrs import StoredFileError, storage
from dotsrs.storage import load, replacing, save

META = {"labels": ["café", 'a "b"\n'], "words": 3}
ARRAYS = {
    "turned": np.arange(6, dtype=np.float32).reshape(2, 3).T,
    "empty": np.zeros((0, 3), np.int64),
    "scalar": np.array(2.5),
    "flags": np.array([True, False]),
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")


@pytest.fixture
def path(tmp_path):
    save(tmp_path / "a.model", "model", 2, META, ARRAYS)
    return tmp_path / "a.model"


def python(script, *arguments):
    prelude = (
        "import os, sys, time, numpy as np\nfrom dotsrs import StoredFileError\nfrom dotsrs.storage import *\nif 1:"
    )
    command = [sys.executable, "-c", prelude + script, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def signed(content):
    """With a right checksum, so that damage reaches the code behind it."""
    at = content.index(b'"dotsrs":"') + 10
    return content[:at] + b"%08x" % zlib.crc32(content[:at] + content[at + 8 :]) + content[at + 8 :]


def test_round_trip(path):
    version, meta, arrays = load(path, "model", 3)
    assert (version, meta, arrays.keys()) == (2, META, ARRAYS.keys())
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_same_content_gives_the_same_bytes_and_ordinary_permissions(path, tmp_path):
    save(tmp_path / "b", "model", 2, META, dict(reversed(ARRAYS.items())))
    (tmp_path / "plain").touch()
    assert (tmp_path / "b").read_bytes() == path.read_bytes()
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_the_format_stays_readable(tmp_path):
    header = rb'{"__metadata__":{"dotsrs":"00000000{\"kind\": \"index\", \"version\": 1, \"meta\": {}}"},'
    header += b'"x":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}}'
    (tmp_path / "a").write_bytes(signed(struct.pack("<Q", len(header)) + header + b"\x07\x09"))
    assert load(tmp_path / "a", "index", 1)[2]["x"].tolist() == [7, 9]


def test_wrong_files_name_the_cause(path, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "pickle").write_bytes(pickle.dumps(ARRAYS))
    safetensors.numpy.save_file({"x": np.zeros(9)}, tmp_path / "foreign")
    for file, kind, version, cause in [
        (path, "index", 2, "'model'"),
        (path, "model", 1, "newer release"),
        (tmp_path / "gone", "model", 2, "No such file"),
        (tmp_path / "empty", "model", 2, "empty"),
        (tmp_path / "pickle", "model", 2, "not a dotsrs model"),
        (tmp_path / "foreign", "model", 2, "not a dotsrs model"),
        (tmp_path, "model", 2, "folder"),
    ]:
        with pytest.raises(StoredFileError, match=f"{file.name}: .*{cause}"):
            load(file, kind, version)


def test_no_changed_byte_and_no_cut_passes(path):
    content = path.read_bytes()
    for at in range(len(content)):
        for damaged in (content[:at], content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(StoredFileError):
                load(path, "model", 2)


def test_fuzzed_headers_with_a_right_checksum_load_or_give_our_error(path):
    content, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    swaps = [content.replace(b'"F32"', b'"U32"'), content.replace(b'"BOOL"', b'"BF16"').replace(b"[2]", b"[1]")]
    for _ in range(1500):
        fuzzed = np.frombuffer(content, np.uint8).copy()
        fuzzed[random.integers(43, len(content), 2)] = random.choice(list(b'0123456789-e.,:"\\[]{} \xff'), 2)
        swaps.append(fuzzed.tobytes())
    for fuzzed in swaps:
        path.write_bytes(signed(fuzzed))
        try:
            version, meta, _ = load(path, "model", 2)
            assert isinstance(version, int)
            assert isinstance(meta, dict)
        except StoredFileError:
            refused += 1
    assert 1000 < refused < len(swaps)


def test_what_could_not_be_loaded_is_not_saved(path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_FILE_BYTES", 2000)
    with pytest.raises(StoredFileError, match="limit"):
        save(path, "model", 2, {}, {"x": np.zeros(2000)})
    assert load(path, "model", 2)[1] == META


@on_linux
def test_large_files_are_refused_under_a_memory_cap(path, tmp_path):
    os.truncate(path, storage.MAX_FILE_BYTES + 1)
    save(tmp_path / "big", "model", 1, {}, {"x": np.zeros(64 << 20, np.uint8)})
    script = """
        import resource
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        for path, spare in zip(sys.argv[1:], [30, 30, 100]):
            resource.setrlimit(resource.RLIMIT_AS, (used + (spare << 20), -1))
            try:
                print(len(load(path, "model", 2)[2]["x"]))
            except StoredFileError as error:
                print(error)
    """
    lines = python(script, path, tmp_path / "big", tmp_path / "big").communicate(timeout=30)[0].splitlines()
    assert "past the limit" in lines[0]
    assert "memory" in lines[1]
    assert lines[2] == str(64 << 20)


@on_linux
def test_a_full_disk_keeps_the_old_file(path):
    script = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        try:
            save(sys.argv[1], "model", 2, {}, {"x": np.zeros(9000)})
        except StoredFileError as error:
            print(error)
    """
    assert "a.model: cannot be written" in python(script, path).communicate(timeout=30)[0]
    assert load(path, "model", 2)[1] == META
    assert list(path.parent.iterdir()) == [path]


def test_a_killed_writer_keeps_the_old_file_and_frees_the_lock(path):
    script = """
        with locked(sys.argv[1]), replacing(sys.argv[1]) as draft:
            draft.write_bytes(b"half")
            print(flush=True)
            time.sleep(60)
    """
    with python(script, path) as child:
        child.stdout.readline()
        child.kill()
    with storage.locked(path):
        assert load(path, "model", 2)[1] == META


def test_two_writers_lose_nothing_and_a_reader_sees_whole_files(path):
    script = """
        for _ in range(25):
            with locked(sys.argv[1]):
                words = load(sys.argv[1], "model", 2)[1]["words"] + 1
                save(sys.argv[1], "model", 2, {"words": words}, {"x": np.zeros(words)})
    """
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(python(script, path).communicate) for _ in range(2)]
        while not all(writer.done() for writer in writers):
            _, meta, arrays = load(path, "model", 2)
            assert meta == META or len(arrays["x"]) == meta["words"]
    assert load(path, "model", 2)[1]["words"] == 53


def test_an_interrupted_write_leaves_nothing(tmp_path):
    def write():
        with replacing(tmp_path / "a.txt") as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_replacing_keeps_links_and_permissions(path, tmp_path):
    path.chmod(0o640)
    (tmp_path / "link").symlink_to(path)
    with replacing(tmp_path / "link") as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(StoredFileError, match="folder"):
        save(tmp_path, "model", 1, {}, {})


def test_the_next_writer_deletes_a_killed_writers_draft_but_not_a_living_ones(path):
    script = """
        with replacing(sys.argv[1]) as draft:
            print(draft, flush=True)
            time.sleep(60)
    """
    with python(script, path) as child:
        try:
            draft = child.stdout.readline().strip()
            save(path, "model", 2, META, ARRAYS)
            assert Path(draft).exists()
        finally:
            child.kill()
    save(path, "model", 2, META, ARRAYS)
    assert list(path.parent.iterdir()) == [path]
