import tracemalloc
from collections import deque
from dataclasses import replace

import numpy as np
import pytest

import dotsrs
from dotsrs.tracking import backlog
from dotsrs.tracking.selection import Selection

LEFT, RIGHT = (10, 10, 30, 50), (100, 60, 110, 70)


def select(frames, region=None, ignore=None, min_size=0, min_duration=0):
    return Selection.of(region, ignore, min_size, min_duration).apply(frames)


@pytest.mark.parametrize(
    ("settings", "ids"),
    [
        ({"region": (0, 0, 80, 120)}, [1]),
        ({"region": "0, 0, 80, 120"}, [1]),
        ({"region": [(0, 0), (80, 120)]}, [1]),
        ({"region": np.array([(160, 0), (160, 120), (0, 120)])}, [2]),
        ({"region": ["0,0,80,120", (90, 50, 120, 80)]}, [1, 2]),
        ({"region": (0, 0, 160, 120), "ignore": [[(0, 0), (90, 0), (0, 90)]]}, [2]),
        ({"region": []}, [1, 2]),
        ({"min_size": 40}, [1]),
        ({"min_size": 41}, []),
    ],
)
def test_place_and_size(settings, ids, make_frame):
    empty, frame = select([make_frame(0), make_frame(1, {1: LEFT, 2: RIGHT})], **settings)
    assert len(empty.objects) == 0
    assert frame.objects.ids.tolist() == ids
    for column in (frame.mask, frame.points.objects, frame.compositions.objects):
        assert sorted(set(column.ravel()) - {0}) == ids


def test_a_lasting_object_is_kept_from_its_first_frame(make_frame):
    seen = {1: range(5, 16), 2: range(5, 15), 3: [0, 1, 12], 4: [0, 1, *range(40, 60)], 5: range(55, 60)}
    read = []

    def frames():
        for index in range(60):
            read.append(index)
            yield make_frame(index, {id_: LEFT for id_, indices in seen.items() if index in indices})
        raise dotsrs.DamagedVideoError("cut short")

    kept, lags = {}, []

    def consume():
        for frame in select(frames(), min_duration=1):
            lags.append(read[-1] - frame.index)
            for id_ in frame.objects.ids:
                kept.setdefault(id_, []).append(frame.index)

    with pytest.raises(dotsrs.DamagedVideoError):
        consume()
    assert kept == {1: list(range(5, 16)), 3: [0, 1, 12], 4: list(range(40, 60))}
    assert len(lags) == 60
    assert max(lags) <= 31


@pytest.mark.parametrize(
    "settings",
    [
        {"region": "1,2,3"},
        {"region": 5},
        {"region": (50, 50, 10, 10)},
        {"region": (300, 0, 400, 100)},
        {"ignore": (0.1, 0.1, 0.5, 0.5)},
        {"ignore": "0,0,inf,9"},
        {"min_size": float("nan")},
        {"min_duration": -1},
        {"min_duration": "1:00:00"},
    ],
)
def test_bad_settings_are_refused_at_once(settings, walk):
    with pytest.raises(dotsrs.ArgumentError):
        dotsrs.track(walk, **settings)


def test_track_selects(walk):
    assert any(len(frame.objects) for frame in dotsrs.track(walk, region=(0, 0, 240, 136), min_duration=0.5))
    frames = list(dotsrs.track(walk, masks=True, min_duration=2))
    assert len(frames) == 30
    assert not any(len(frame.objects) or frame.mask.any() for frame in frames)


def peak_bytes(frames):
    tracemalloc.start()
    try:
        deque(frames, maxlen=0)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_frames_that_wait_long_take_little_memory(make_frame, monkeypatch):
    monkeypatch.setattr(backlog, "WHOLE_PIXELS", 5 * 640 * 480)

    def frames():
        return (make_frame(index, {1: LEFT}, size=(640, 480)) for index in range(200))

    def reopen():
        return (frame.picture for frame in frames())

    whole_frame = 640 * 480 * 4
    assert peak_bytes(Selection(min_duration=19).apply(frames(), reopen)) < 15 * whole_frame


def test_objects_that_are_long_gone_are_forgotten(make_frame):
    def frames(count):
        frame = make_frame(0, dict.fromkeys(range(1, 21), LEFT), size=(8, 8))
        for index in range(count):
            objects = replace(frame.objects, ids=frame.objects.ids + index // 2 * 20)
            yield replace(frame, index=index, time=index // 2 * 100 + index % 2, objects=objects)

    short, long = (peak_bytes(select(frames(count), min_duration=1)) for count in (100, 1000))
    assert long < 1.2 * short


def test_results_are_the_same_however_frames_wait(walk, tmp_path, monkeypatch):
    settings = {"masks": True, "video": True, "min_duration": 0.5, "start": 0.1, "every": 2}
    (whole,) = dotsrs.track_batch(walk, tmp_path / "whole", **settings)
    monkeypatch.setattr(backlog, "WHOLE_PIXELS", 2 * 240 * 136)
    (packed,) = dotsrs.track_batch(walk, tmp_path / "packed", **settings)
    assert whole.summary["tracks"]
    for name in ("tracks.jsonl", "overlay.mp4", "masks/00011.png"):
        assert (whole.folder / name).read_bytes() == (packed.folder / name).read_bytes()
