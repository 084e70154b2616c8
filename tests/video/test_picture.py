from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from dotsrs import ArgumentError
from dotsrs.video import Picture, read


def test_arrays_of_any_layout_give_the_same_picture(footage):
    card = footage.card(3)
    gray = cv2.cvtColor(card, cv2.COLOR_BGR2GRAY)
    colored = [card, np.asfortranarray(card), card[::-1].copy()[::-1], cv2.cvtColor(card, cv2.COLOR_BGR2BGRA)]
    for image in [*colored, gray, gray[..., None], np.repeat(gray, 2, axis=1)[:, ::2]]:
        picture = Picture.from_array(image, 0, 0.0)
        assert np.array_equal(picture.gray(), gray)
        assert np.array_equal(picture.bgr(), card if image.shape[2:] > (1,) else cv2.merge([gray] * 3))
        assert not np.shares_memory(picture.gray(), image)
        assert not np.shares_memory(picture.bgr(), image)


@pytest.mark.parametrize(
    "image",
    [None, [[1]], np.zeros((4, 4)), np.zeros((4, 4), bool), np.broadcast_to(np.uint8(0), (10**6, 10**6))]
    + [np.zeros(shape, np.uint8) for shape in [(), (4,), (0, 4), (4, 4, 2), (4, 4, 0), (1, 4, 4, 3)]],
)
def test_other_arrays_are_refused(image):
    with pytest.raises(ArgumentError):
        Picture.from_array(image, 0, 0.0)


def test_any_size(footage, tmp_path):
    decoded = next(read(footage.write(tmp_path / "a.mp4", 1)))
    for picture in (decoded, Picture.from_array(footage.card()), Picture.from_array(np.zeros((1, 1), np.uint8))):
        for width, height in [(1, 1), (3, 1), (1, 4), (4, 4), (7, 300), (500, 2)]:
            gray, bgr = picture.gray((width, height)), picture.bgr((width, height))
            assert (gray.shape, bgr.shape) == ((height, width), (height, width, 3))
            assert all(image.flags.c_contiguous and image.dtype == np.uint8 for image in (gray, bgr))
        with pytest.raises(ArgumentError):
            picture.gray((0, 4))


@pytest.mark.parametrize("size", [(1920, 1080), (1366, 768), (1281, 721)])
def test_shrinking_neither_aliases_nor_shifts(size):
    stripes = np.broadcast_to(np.arange(size[0], dtype=np.uint8) % 2 * 255, size[::-1])
    assert Picture.from_array(stripes).gray((442, 249)).std() < 3
    spot = np.zeros(size[::-1], np.uint8)
    spot[500:600, 1000:1100] = 255
    moments = cv2.moments(Picture.from_array(spot).gray((442, 249)))
    center = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert center == pytest.approx([1050 * 442 / size[0], 550 * 249 / size[1]], abs=0.25)


def test_threads_share_a_picture(footage, tmp_path):
    picture = next(read(footage.write(tmp_path / "a.mkv", 1, codec="ffv1", pix_fmt="yuv420p10le")))
    sizes = [(20 + step, 30) for step in range(100)]
    with ThreadPoolExecutor(4) as pool:
        assert all(map(np.array_equal, pool.map(picture.bgr, sizes), map(picture.bgr, sizes)))
