import multiprocessing
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from dotsrs import ArgumentError, DamagedVideoError, Index, VideoError
from dotsrs.parallel import limit_threads
from dotsrs.scenes import Camera, Cover, Scene
from dotsrs.search import describe, words
from dotsrs.search.foreground import Region
from dotsrs.search.keyframes import keyframes
from dotsrs.search.matching import Verdict
from dotsrs.video import Picture


@pytest.fixture
def index(stored):
    return Index.load(stored)


@pytest.fixture(scope="module")
def atlas(queries):
    return describe(queries / "atlas.mp4")


@pytest.fixture(scope="module")
def stranger(queries):
    return describe(queries / "stranger.mp4")


def names(answer):
    return [Path(hit.video).stem for hit in answer.results]


def copy_of(index, **settings):
    copy = Index(**settings)
    for clip in index.clips:
        copy.add(clip, clip.label)
    return copy


def test_an_object_is_named_and_located_from_another_place(index, atlas, showing):
    answer = index.search(atlas)
    (hit,) = answer.results
    assert (answer.label, answer.votes, answer.whole) == ("atlas", {"atlas": 1}, False)
    assert (hit.label, hit.track, hit.whole, hit.time) == ("atlas", 1, False, pytest.approx(hit.frame / 25))
    assert hit.box == pytest.approx(showing(0, 0)[hit.frame].boxes[0], abs=12)
    assert 0.1 < hit.score <= 1
    assert len(hit.moments) > 1


def test_a_photo_is_used_whole_from_a_file_or_an_array(index, queries):
    for query in (queries / "atlas.png", Cover.still(0), np.rot90(Cover.still(0, 900)[..., 1])):
        answer = index.search(query)
        assert (answer.label, answer.whole) == ("atlas", True)


def test_a_shared_backdrop_matches_only_without_the_filter(index, stranger, queries, library):
    assert (index.search(stranger).label, index.search(stranger).results) == (None, [])
    assert index.search(Scene((320, 240), seed=0)[0].image).results == []
    unfiltered = Index("none")
    unfiltered.add(library / "atlas" / "atlas.mp4", "atlas")
    assert unfiltered.search(queries / "stranger.mp4").label == "atlas"


def test_a_hit_does_not_depend_on_what_else_is_indexed_or_on_labels(index, atlas, stranger):
    score, clip = index.search(atlas).results[0].score, index.clips[0]
    other = Index()
    other.add(clip)
    assert other.search(stranger).results == []
    other.add(replace(clip, path=clip.path + ".copy"))
    answer = other.search(atlas)
    assert (answer.label, [hit.score for hit in answer.results]) == (None, [score, score])
    assert len(other.search(atlas, top=1).results) == 1


def test_objects_of_one_clip_are_indexed_apart(tmp_path):
    covers = [Cover([(0.15, 0.6), (0.25, 0.62)], seed=0), Cover([(0.85, 0.95), (0.72, 0.9)], seed=1)]
    scene, index = Scene((480, 270), 12, actors=covers), Index()
    index.add(scene.write(tmp_path / "two.mp4"))
    hits = [index.search(Cover.still(seed)).results[0] for seed in (0, 1)]
    assert hits[0].track != hits[1].track
    for actor, hit in enumerate(hits):
        assert hit.box == pytest.approx(scene[hit.frame].boxes[actor], abs=15)


def test_a_clip_in_which_nothing_moves_is_used_whole(index, tmp_path):
    still = Scene((320, 240), 8, seed=3, camera=Camera(shake=1), actors=[Cover([(0.5, 0.9)], height=0.7, seed=1)])
    answer = index.search(still.write(tmp_path / "shelf.mp4"))
    assert (answer.label, answer.whole) == ("bible", True)


def test_background_subtraction_cuts_out_an_object_before_a_fixed_camera(tmp_path):
    scene, index = Scene((320, 240), 12, actors=[Cover([(-0.2, 0.8), (1.2, 0.8)], seed=0)]), Index("background")
    index.add(scene.write(tmp_path / "fixed.mp4"))
    (hit,) = index.search(Cover.still(0)).results
    assert (hit.track, hit.box) == (None, pytest.approx(scene[hit.frame].boxes[0], abs=8))
    assert index.search(Scene((320, 240))[0].image).results == []


@pytest.mark.parametrize("count", [None, 300, 50_000])
@pytest.mark.parametrize("constellation", [False, True])
def test_each_way_of_matching_names_the_object(index, atlas, count, constellation):
    answer = copy_of(index, words=count).search(atlas, constellation=constellation)
    assert (answer.label, names(answer)[0]) == ("atlas", "atlas")
    assert sum(answer.votes.values()) == pytest.approx(1)


def test_the_ratio_rejects_wrong_votes_but_none_in_an_index_of_one_object(index, atlas):
    plain, strict = (index.search(atlas, ratio=ratio, constellation=False) for ratio in (1, 0.7))
    assert strict.votes["atlas"] > max(plain.votes["atlas"], 0.9)
    assert Verdict.AMBIGUOUS in strict.results[0].matches.verdicts
    for clip in index.clips[1:]:
        index.remove(clip.path)
    assert Verdict.AMBIGUOUS not in index.search(atlas, ratio=0.7).results[0].matches.verdicts


def test_a_large_index_groups_its_patches_and_answers_alike(index, atlas, monkeypatch, tmp_path):
    exact = index.search(atlas)
    monkeypatch.setattr(words, "EXACT_PATCHES", 100)
    monkeypatch.setattr(words, "PATCHES_PER_GROUP", 30)
    copy_of(index).save(tmp_path / "large")
    monkeypatch.setattr(words.faiss, "Kmeans", None)  # the groups come from the file
    assert Index.load(tmp_path / "large").search(atlas) == exact


def test_searches_follow_additions_and_removals(index, atlas, library):
    clip = index.clips[0]
    assert index.search(atlas).label == "atlas"
    index.remove(library / "atlas" / "atlas.mp4")
    assert (index.search(atlas).label, len(index), clip.path in index) == (None, 2, False)
    index.add(clip, "maps")
    assert index.search(atlas).label == "maps"


def test_nothing_to_match_is_no_failure(index, atlas):
    for blank in (np.zeros((200, 200), np.uint8), np.zeros((1, 1, 3), np.uint8), np.zeros((1, 5000), np.uint8)):
        assert index.search(blank).results == []
    assert Index().search(atlas).results == Index(words=10).search(atlas).results == []


def test_the_readable_part_of_a_damaged_clip_is_indexed(tmp_path, showing):
    frames, index = tmp_path / "frames", Index()
    frames.mkdir()
    for truth in showing(0, 0):
        cv2.imwrite(str(frames / f"{truth.index}.png"), truth.image)
    (frames / "12.png").write_bytes(b"no image")
    with pytest.raises(DamagedVideoError, match=r"12\.png"):
        index.add(frames, "atlas")
    assert (index.search(Cover.still(0)).label, index.current(frames)) == ("atlas", None)


@pytest.mark.parametrize(
    "call",
    [
        lambda index: Index("colour"),
        lambda index: Index(words=0),
        lambda index: describe("photo.png", "moton"),
        lambda index: Index(words=10**6),
        lambda index: index.add("clip.mp4", label=3),
        lambda index: index.add(describe(Cover.still(0, 50))),
        lambda index: index.add(Cover.still(0, 50)),
        lambda index: index.remove("never.mp4"),
        lambda index: index.search("clip.mp4", top=0),
        lambda index: index.search("clip.mp4", ratio=float("nan")),
        lambda index: index.search(np.zeros((9, 9))),
        lambda index: index.search(None),
    ],
)
def test_wrong_calls_are_refused(index, call):
    with pytest.raises(ArgumentError):
        call(index)


@pytest.mark.parametrize("count", [None, 20])
def test_a_long_clip_does_not_hide_another_of_its_object(index, atlas, count):
    crowded = copy_of(index, words=count)
    views = tuple(replace(view, frame=frame) for frame in range(33) for view in atlas.views)
    long = crowded.add(replace(atlas, path="/long.mp4", views=views))
    (short,) = index.search(atlas).results
    assert [hit.video for hit in crowded.search(atlas).results] == [long.path, short.video]


def test_an_index_with_words_lets_go_of_a_removed_clip(photos):
    index = Index(words=20)
    first, _ = weakref.ref(index.add(photos[0])), index.add(photos[1])
    index.search(photos[1])
    index.remove(photos[0])
    index.search(photos[1])
    assert first() is None


def test_a_stream_is_refused_without_its_password(index):
    with pytest.raises(VideoError, match="record it first") as error:
        index.add("rtsp://user:secret@127.0.0.1:9/live")
    assert "secret" not in str(error.value)


def test_the_file_is_the_same_at_any_thread_count(library, tmp_path):
    for threads in (1, 3):
        with limit_threads(threads):
            index = Index(words=50)
            index.add(library / "atlas" / "atlas.mp4")
            index.save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_workers_can_search(index, atlas, queries):
    with ThreadPoolExecutor(3) as pool:
        assert [answer.label for answer in pool.map(index.search, [atlas] * 3)] == ["atlas"] * 3
    worker = multiprocessing.get_context("fork").Process(target=index.search, args=[queries / "atlas.mp4"])
    worker.start()
    worker.join(30)
    worker.kill()
    assert worker.exitcode == 0


def regions(count, blurred=lambda frame: False, track=lambda frame: 1):
    cover, mask = Cover.still(0, 60), np.full((60, 43), 255, np.uint8)
    for frame in range(count):
        image = cv2.blur(cover, (5, 5)) if blurred(frame) else cover.copy()
        yield Region(Picture.from_array(image, frame, frame / 25), track(frame), (0, 0, 43, 60), mask)


def test_keyframes_are_sharp_and_grow_rarer():
    assert [key.frame for key in keyframes(regions(12, blurred=lambda frame: frame not in (2, 9)))] == [2, 9]
    assert 20 <= len(list(keyframes(regions(60 * 25)))) <= 28


def test_choosing_keyframes_takes_no_more_memory_on_a_longer_clip():
    peaks = []
    for count in (200, 2000):
        tracemalloc.start()
        tracks = {key.track % 3 for key in keyframes(regions(count, track=lambda frame: frame // 5))}
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert tracks == {0, 1, 2}
    assert peaks[1] < 1.1 * peaks[0]


def test_real_covers_are_told_apart(data):
    videos, index = data / "covers" / "videos", Index()
    for cover in (1, 2, 10):
        index.add(videos / f"cover{cover:03}_place00.mp4", str(cover))
    queries = ["cover001_place07", "cover002_place03", "cover010_place08", "cover005_place00"]
    assert [index.search(videos / f"{name}.mp4").label for name in queries] == ["1", "2", "10", None]
