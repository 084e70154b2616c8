import numpy as np
import pytest

import dotsrs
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
