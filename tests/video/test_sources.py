"""What holds for every kind of source."""

import gc
import threading
import time
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest

from dotsrs import ArgumentError, DamagedVideoError, VideoError
from dotsrs.video import read, seconds
from dotsrs.video.sources import camera


class FakeCamera:
    def __init__(self, footage, frames=1000):
        self.cards = map(footage.card, range(frames))

    def isOpened(self):
        return True

    def get(self, _):
        return 25.0

    def read(self):
        time.sleep(0.02)
        card = next(self.cards, None)
        return card is not None, card

    def release(self):
        self.cards = iter(())


@pytest.fixture(params=["file", "folder", "still", "stream", "camera"])
def source(request, footage, tmp_path, serve, monkeypatch):
    match request.param:
        case "file":
            return footage.write(tmp_path / "clip.mp4", 40)
        case "folder":
            return footage.folder(tmp_path / "frames", 40)
        case "still":
            return footage.folder(tmp_path / "frames", 1) / "frame0.png"
        case "stream":
            content = footage.write(tmp_path / "clip.ts", 40).read_bytes()
            return "http://" + serve(lambda request, _: (request.begin(), request.wfile.write(content)))
        case "camera":
            monkeypatch.setattr(camera, "_capture", lambda _: FakeCamera(footage))
            return 0


def readers():
    return [thread for thread in threading.enumerate() if thread.name == "dotsrs-reader"]


def test_pictures_come_in_order_and_look_right(source, footage, threads):
    with read(source) as video:
        pictures = list(islice(video, 5))
    assert len(pictures) == min(5, video.expected_frames or 5)
    assert (video.size, video.rate) == (footage.size, 25)
    assert video.live == (not isinstance(source, Path))
    assert (pictures[0].index, pictures[0].time) == (0, 0)
    assert all(a.index < b.index and a.time < b.time for a, b in pairwise(pictures))
    for picture in pictures:
        assert footage.number(picture) == picture.index
        assert picture.size == footage.size
        assert cv2.absdiff(picture.bgr(), footage.card(picture.index)).mean() < 4
    assert list(video) == []
    assert not readers()


def test_dropping_a_video_stops_its_thread(source, threads):
    video = read(source)
    next(video)
    del video
    gc.collect()
    assert not readers()


def test_closing_ends_the_wait_for_a_late_start(footage, monkeypatch):
    monkeypatch.setattr(camera, "_capture", lambda _: FakeCamera(footage))
    read(0, start="1:00:00").close()
    assert not readers()


def test_one_thread_means_no_reader_thread(footage, tmp_path, threads):
    with read(footage.write(tmp_path / "a.mp4", 40)):
        assert len(readers()) == threads - 1


def test_reading_ahead_is_bounded(footage, tmp_path, threads):
    seen = []
    with read(footage.write(tmp_path / "a.mp4", 60), prepare=seen.append) as video:
        next(video)
        time.sleep(0.2)
        assert 1 <= len(seen) <= 20


def test_an_error_in_prepare_reaches_the_consumer(footage, tmp_path, threads):
    with pytest.raises(ZeroDivisionError):
        list(read(footage.write(tmp_path / "a.mp4"), prepare=lambda picture: 1 / (picture.index - 3)))


def test_prepared_arrays_are_the_callers_own(footage, tmp_path, threads):
    path = footage.write(tmp_path / "a.mp4")
    picture = next(read(path, prepare=lambda picture: picture.gray((64, 48))))
    picture.gray((64, 48))[:] = 0
    assert np.array_equal(picture.gray((64, 48)), next(read(path)).gray((64, 48)))


def test_an_unplugged_camera_is_damage(footage, monkeypatch):
    monkeypatch.setattr(camera, "_capture", lambda _: FakeCamera(footage, 3))
    with pytest.raises(DamagedVideoError, match=r"camera 0: .*no more pictures"):
        list(read("0"))


@pytest.mark.parametrize("device", [987, "987", "/dev/video987"])
def test_a_missing_camera_is_named(device):
    with pytest.raises(VideoError, match=r"987: the camera is missing"):
        read(device)


def test_a_folder_called_0_is_no_camera(footage, tmp_path, monkeypatch):
    monkeypatch.chdir(footage.folder(tmp_path / "0").parent)
    assert len(list(read("0"))) == 12


@pytest.mark.parametrize(("text", "value"), [("90", 90), ("1:30", 90), (" 01:01:30.5 ", 3690.5), (".5", 0.5), (2, 2)])
def test_times(text, value):
    assert seconds(text) == value


@pytest.mark.parametrize(
    "settings",
    [{"start": text} for text in ("", "soon", "1:75", "1:2:3:4", "1,5", "-1", -1, float("nan"), float("inf"))]
    + [{"start": 2, "end": 1}, {"end": 0}, {"every": 0}, {"every": 1.5}],
)
def test_wrong_settings(settings):
    with pytest.raises(ArgumentError):
        read("clip.mp4", **settings)


@pytest.mark.parametrize("source", [None, "", 1.5, True, b"clip.mp4", np.zeros((4, 4))])
def test_wrong_sources(source):
    with pytest.raises(ArgumentError):
        read(source)
