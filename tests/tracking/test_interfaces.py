"""`track` and `Tracker` as programs use them."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import dotsrs
from dotsrs.parallel import limit_threads
from dotsrs.scenes import Camera, Person, Scene


def digest(video):
    frames = dotsrs.track(video, masks=True)
    return [
        (f.camera.tobytes(), f.objects.boxes.tobytes(), f.points.positions.tobytes(), f.mask.tobytes()) for f in frames
    ]


@pytest.fixture(scope="module")
def truths():
    return list(Scene((320, 180), 30, camera=Camera(shake=1), actors=[Person([(0.3, 0.9), (0.6, 0.9)], height=0.5)]))


def test_the_result_is_the_same_at_any_thread_count(walk):
    results = []
    for threads in (1, 2, 5):
        with limit_threads(threads):
            results.append(digest(walk))
    assert results[0] == results[1] == results[2]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("kind", ["thread", *multiprocessing.get_all_start_methods()[:2]])
def test_workers_track_after_their_parent_has(walk, kind):
    expected = len(digest(walk))
    with ThreadPoolExecutor(2) if kind == "thread" else multiprocessing.get_context(kind).Pool(1) as pool:
        work = (eval, [f"len(list(__import__('dotsrs').track({str(walk)!r}, masks=True)))"] * 2)
        counts = pool.map(*work, timeout=60) if kind == "thread" else pool.map_async(*work).get(60)
        assert list(counts) == [expected] * 2


def test_frames_keep_their_picture_only_on_request(walk):
    assert next(dotsrs.track(walk, masks=True)).picture is None
    frame = next(dotsrs.track(walk, pictures=True))
    assert (frame.picture.bgr().shape, frame.mask) == ((136, 240, 3), None)


@pytest.mark.parametrize("masks", [False, True])
def test_the_live_tracker_answers_at_once(truths, masks):
    tracker = dotsrs.Tracker(masks=masks)
    frames = [tracker.update(truth.image) for truth in truths]
    assert [(frame.index, frame.time) for frame in frames] == [(truth.index, truth.time) for truth in truths]
    for truth, frame in zip(truths[8:], frames[8:], strict=True):
        assert frame.objects.ids.tolist() == [1]
        assert frame.objects.boxes == pytest.approx(truth.boxes, abs=16)


def test_gray_and_strided_images_and_a_reused_buffer_give_the_same(truths):
    def last_boxes(images):
        tracker = dotsrs.Tracker()
        return [tracker.update(image) for image in images][-1].objects.boxes.tolist()

    def through_one_buffer(images):
        buffer = np.empty_like(images[0])
        for image in images:
            buffer[:] = image
            yield buffer

    gray = [cv2.cvtColor(truth.image, cv2.COLOR_BGR2GRAY) for truth in truths]
    expected = last_boxes(truth.image for truth in truths)
    assert expected
    assert (
        last_boxes(gray) == last_boxes(map(np.asfortranarray, gray)) == last_boxes(through_one_buffer(gray)) == expected
    )


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 700), (700, 1), (2, 3), (5, 5), (9, 9), (7, 4000), (33, 17, 3), (64, 64, 4)]
)
@pytest.mark.parametrize("rate", [0.001, 25, 100_000])
def test_no_picture_or_rate_upsets_the_core(shape, rate):
    tracker, random = dotsrs.Tracker(masks=True, rate=rate), np.random.default_rng(0)
    image = random.integers(0, 256, shape, np.uint8)
    for step in range(12):
        image = image.copy() if step % 6 else random.integers(0, 256, shape, np.uint8)
        image[: shape[0] // 2, : shape[1] // 2] = np.roll(image[: shape[0] // 2, : shape[1] // 2], 1, axis=step // 6)
        frame = tracker.update(image)
        assert frame.mask.shape == shape[:2]
        assert np.isfinite(frame.camera).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: dotsrs.Tracker(segments=1),
        lambda: dotsrs.Tracker(segments=2.5),
        lambda: dotsrs.Tracker(rate=float("nan")),
        lambda: dotsrs.Tracker().update(np.full((8, 8), np.nan)),
        lambda: dotsrs.Tracker().update(np.zeros((8, 8, 2), np.uint8)),
        lambda: list(map(dotsrs.Tracker().update, [np.zeros((8, 8), np.uint8), np.zeros((8, 9), np.uint8)])),
    ],
)
def test_wrong_arguments_are_refused(call):
    with pytest.raises(dotsrs.ArgumentError):
        call()


def test_public_names_can_be_completed_before_their_first_use():
    assert set(dotsrs.__all__) <= set(dir(dotsrs))
