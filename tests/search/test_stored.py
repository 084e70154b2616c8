import copy
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from dotsrs import DatasetError, Index, StoredFileError, storage
from dotsrs.search import describe
from dotsrs.search.report import write_report

WRITER = """
import dataclasses, sys, dotsrs
index = dotsrs.Index.load(sys.argv[1])
clip = index.clips[0]
print(flush=True), sys.stdin.readline()
for number in range(int(sys.argv[3])):
    index.add(dataclasses.replace(clip, path=f"/{sys.argv[2]}/{number}"))
    index.save(sys.argv[1])
    print(number, flush=True)
"""


@pytest.fixture
def small(photos, tmp_path):
    index = Index(words=20)
    for photo in photos[:2]:
        index.add(photo, photo.stem)
    index.save(tmp_path / "index")
    return tmp_path / "index"


def stems(path):
    return [Path(clip.path).stem for clip in Index.load(path).clips]


def start_writers(path, names, count):
    """Processes that have all loaded the index before any of them adds to it."""
    call = [sys.executable, "-c", WRITER, path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([*call, name, str(count)], **pipes) for name in names]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    return writers


def test_a_loaded_index_has_the_same_settings_and_answers(photos, tmp_path):
    index = Index("none", words=200)
    for photo in photos[:3]:
        index.add(photo, photo.stem)
    index.save(tmp_path / "index")
    loaded = Index.load(tmp_path / "index")
    assert (loaded.filter, loaded.words, loaded.search(photos[1]).label) == ("none", 200, "1")
    assert loaded.search(photos[1]) == index.search(photos[1])


def test_saving_merges_with_what_another_writer_did(small, photos):
    one, other, fresh = Index.load(small), Index.load(small), Index()
    one.remove(photos[0])
    one.add(photos[2])
    other.add(photos[1], "renamed")
    fresh.add(photos[3])
    for index in (other, one, fresh, other):
        index.save(small)
    assert stems(small) == ["1", "2", "3"]
    assert Index.load(small).search(photos[1]).label == "renamed"
    fresh.save(small, overwrite=True)
    assert stems(small) == ["3"]


def test_labels_that_differ_only_by_case_or_spaces_never_meet(photos, tmp_path):
    index, other = Index(), Index()
    index.add(photos[0], "atlas")
    index.save(tmp_path / "index")
    for label in ("Atlas", "atlas ", "at las"):
        with pytest.raises(DatasetError, match="only by case or spaces"):
            Index.load(tmp_path / "index").add("not even read.mp4", label)
    other.add(photos[1], "Atlas")
    with pytest.raises(DatasetError, match="only by case or spaces"):
        other.save(tmp_path / "index")
    assert index.add(photos[0], "ATLAS").label == "ATLAS"
    index.remove(photos[0])
    assert index.add(photos[1], "Atlas").label == "Atlas"


def test_an_index_is_saved_in_full_if_its_file_was_deleted(small):
    index = Index.load(small)
    small.unlink()
    index.save(small)
    assert stems(small) == ["0", "1"]


def test_two_processes_lose_none_of_each_others_clips(small):
    for writer in start_writers(small, "ab", 15):
        with writer:
            assert writer.wait(60) == 0
    assert len(Index.load(small)) == 2 + 2 * 15


def test_a_killed_writer_leaves_all_that_it_saved_and_no_lock(small):
    for writer, name in zip(start_writers(small, "ab", 10_000), "ab", strict=True):
        with writer:
            writer.stdout.readline()
            time.sleep(0.02 * ord(name) % 0.05)
            writer.kill()
            saved = 1 + len(writer.stdout.readlines())
        assert sum(clip.path.startswith(f"/{name}/") for clip in Index.load(small).clips) in (saved, saved + 1)
    Index().save(small)


def test_a_full_disk_leaves_the_earlier_index(small, photos):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({small.stat().st_size},) * 2)"
    call = [sys.executable, "-B", "-c", f"{limit}; from dotsrs._cli import main; main()"]
    ending = subprocess.run([*call, "index", photos[2], "-o", small], capture_output=True, text=True)
    assert (ending.returncode, "cannot be written" in ending.stderr, stems(small)) == (1, True, ["0", "1"])


def test_other_files_are_neither_read_nor_overwritten(small, tmp_path):
    (tmp_path / "notes").write_text("precious")
    (tmp_path / "cut").write_bytes(small.read_bytes()[:-9])
    storage.save(tmp_path / "model", "model", 1, {}, {})
    storage.save(tmp_path / "newer", "index", 2, {}, {})
    for name, cause in {"notes": "not a dotsrs", "cut": "damaged", "model": "'model'", "newer": "newer"}.items():
        before = (tmp_path / name).read_bytes()
        for call in (Index.load, Index().save):
            with pytest.raises(StoredFileError, match=cause):
                call(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_file_with_a_right_checksum_and_any_content_is_refused_or_works(small, photos, tmp_path):
    _, *sound = storage.load(small, "index", 1)
    rng, query, refused = random.Random(0), describe(photos[0]), 0
    junk = [None, -1, 0, 1, 10**30, 1.5, True, "", "x\0", "\ud800", "none", [], [[]], {}, float("nan")]
    for _ in range(200):
        meta, arrays = copy.deepcopy(sound)
        name = rng.choice(sorted(arrays))
        array, table = arrays[name], rng.choice([meta, *meta["clips"]])
        match rng.randrange(5):
            case 0:
                table[rng.choice(sorted(table))] = rng.choice(junk)
            case 1:
                del (place := rng.choice([table, arrays]))[rng.choice(sorted(place))]
            case 2:
                arrays[name] = rng.choice([array[1:], array[:0], array.T, array.ravel(), array.astype(np.int16)])
            case _:
                with np.errstate(invalid="ignore"):
                    value = np.array(rng.choice([-1, 0, 0.5, 3, 1e8, 1e30, np.nan, np.inf])).astype(array.dtype)
                array.flat[rng.randrange(array.size) :: rng.choice([5, array.size])] = value
        storage.save(small, "index", 1, meta, arrays)
        try:
            index = Index.load(small)
        except StoredFileError:
            refused += 1
            continue
        answer = index.search(query)
        if rng.random() < 0.15:
            write_report(tmp_path / "report.html", [answer])
            index.save(tmp_path / "again", overwrite=True)
    assert 70 < refused < 190
