import numpy as np
import pytest

import dotsrs
from dotsrs.scenes import Animal, Camera, Car, Cover, Person, Scene

MASKS = {"masks": True}
CROSSING = [Person([(0.3, 0.8), (0.7, 0.8)]), Person([(0.7, 0.88), (0.3, 0.88)])]


@pytest.mark.parametrize(
    ("scene", "floor"),
    [
        ({"actors": [Cover([(0.3, 0.8), (0.6, 0.7)], height=0.5)], "camera": Camera(shake=1, pan=0.1)}, 0.95),
        ({"actors": [Car([(0.8, 0.66), (0.5, 0.66)]), Animal([(0.2, 0.95), (0.5, 0.95)])], "camera": Camera(1)}, 0.88),
        ({"actors": [Person([(0.3, 0.85), (0.5, 0.85), (0.5, 0.85)])], "frames": 70}, 0.85),
        ({"actors": [Person([(0.3, 0.8), (0.7, 0.8)])], "camera": Camera(1, 0.2), "parallax": True}, 0.82),
    ],
    ids=["cover", "car-and-dog", "halt", "parallax"],
)
def test_masks_agree_with_the_truth(run, scene, floor):
    assert run(**{"frames": 40} | scene, options=MASKS).jaccard >= floor


def test_a_cast_shadow_is_left_out(run):
    scene = {"actors": [Person([(0.2, 0.85), (0.8, 0.85)], height=0.4)], "frames": 50}
    shaded, plain = run(**scene, shadows=True, options=MASKS), Scene((428, 240), **scene)
    for index in (25, 35, 45):
        shadow = (plain[index].image.astype(int) - shaded.truths[index].image).mean(2) > 25
        assert shadow.sum() > 200
        assert shaded.frames[index].mask[shadow].mean() < 0.15


def test_every_object_has_pixels_under_its_id_and_their_box(run):
    result = run((642, 361), 40, camera=Camera(shake=1), actors=CROSSING, options=MASKS)
    assert result.ids == {1, 2}
    assert result.identity >= 0.9
    for frame in result.frames:
        assert frame.mask.shape == (361, 642)
        assert set(np.unique(frame.mask)) == {0, *frame.objects.ids}
        for id_, box in zip(frame.objects.ids, frame.objects.boxes, strict=True):
            rows, columns = np.nonzero(frame.mask == id_)
            assert box.tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def test_edges_follow_the_picture_at_its_own_size(run):
    result = run((1712, 960), 10, actors=[Cover([(0.4, 0.8), (0.46, 0.8)], height=0.5)], options=MASKS)
    true, found = result.truths[5].mask > 0, result.frames[5].mask > 0
    # The mask is cut at a quarter of this size. No mask made of such blocks has fewer wrong pixels than this one.
    blocks = true.reshape(240, 4, 428, 4).mean((1, 3))
    assert (true != found).sum() < 1.5 * 16 * np.minimum(blocks, 1 - blocks).sum()
    assert (found.reshape(240, 4, 428, 4).mean((1, 3)) % 1 > 0).sum() > 100


def test_ids_past_255_take_values_that_are_free():
    tracker = dotsrs.Tracker(masks=True, rate=5)
    cover = Cover([(0.3, 0.8), (0.42, 0.8)], height=0.5)
    shots = [[truth.image for truth in Scene((96, 72), 4, actors=[cover], seed=seed)] for seed in (1, 2)]
    blank = np.zeros_like(shots[0][0])
    for count in range(260):
        frame = [tracker.update(image) for image in [blank, *shots[count % 2]]][-1]
        assert frame.objects.ids.tolist() == [count + 1]
        assert set(np.unique(frame.mask)) == {0, count % 255 + 1} == {0, *frame.objects.mask_values}
