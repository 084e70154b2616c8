import csv
import json
import tracemalloc

import av
import motmetrics
import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO

import dotsrs
from dotsrs.export import WRITERS
from dotsrs.export.result import write_result
from dotsrs.export.writer import Footage

A, B = (10, 20, 40, 80), (100, 0, 160, 120)


@pytest.fixture
def write(tmp_path):
    def write(frames, *outputs, size=(160, 120)):
        return write_result(frames, Footage(size, 10), tmp_path, outputs, {"source": "a.mp4"})

    return write


def decoded(path):
    with av.open(path) as movie:
        return [(frame.time, frame.to_ndarray(format="bgr24").astype(int)) for frame in movie.decode(video=0)]


def test_tracks_and_summary(write, make_frame, tmp_path):
    write([make_frame(0), make_frame(1, {300: A}, label="fox"), make_frame(2, {300: A}, label="fox")], "tracks")
    lines = [json.loads(line) for line in (tmp_path / "tracks.jsonl").read_text().splitlines()]
    assert lines[0] == {"frame": 0, "time": 0, "camera": np.eye(3).tolist(), "objects": []}
    assert lines[1]["objects"] == [
        {"id": 300, "box": list(A), "center": [25, 50], "mask_value": 45, "label": "fox", "confidence": 0.75}
    ]
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [summary[key] for key in ("source", "width", "height", "frames", "complete")] == ["a.mp4", 160, 120, 3, True]
    span = {"first_frame": 1, "last_frame": 2, "first_time": 0.1, "last_time": 0.2, "frames": 2}
    assert summary["tracks"] == [{"id": 300, **span, "label": "fox", "confidence": 0.75}]


def test_pandas_reads_tracks(write, make_frame, tmp_path):
    write([make_frame(0)], "tracks")
    assert list(dotsrs.read_tracks(tmp_path)) == ["frame", "time", "id", "x0", "y0", "x1", "y1", "x", "y"]
    write([make_frame(0), make_frame(1, {1: A, 2: B}, label="fox")], "tracks")
    table = dotsrs.read_tracks(tmp_path)
    assert table[["frame", "id", "x1", "label"]].to_numpy().tolist() == [[1, 1, 40, "fox"], [1, 2, 160, "fox"]]
    with pytest.raises(dotsrs.StoredFileError, match=r"summary\.json"):
        dotsrs.read_tracks(tmp_path / "summary.json")


def test_masks_are_indexed_pictures_with_the_davis_palette(write, make_frame, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (120, 320), np.uint8)[::-1, ::2]
    write([make_frame(7, mask=noise)], "masks")
    with Image.open(tmp_path / "masks/00007.png") as image:
        assert image.mode == "P"
        assert np.array_equal(image, noise)
        palette = np.reshape(image.getpalette(), (256, 3))
    assert palette[[0, 1, 2, 4, 9, 255]].tolist() == [
        [0, 0, 0], [128, 0, 0], [0, 128, 0], [0, 0, 128], [192, 0, 0], [224, 224, 192]
    ]  # fmt: skip


def test_motmetrics_reads_mot(write, make_frame, tmp_path):
    write([make_frame(0, {1: A}), make_frame(1), make_frame(2, {2: B})], "mot")
    table = motmetrics.io.loadtxt(tmp_path / "mot.txt", min_confidence=1)
    assert table.index.tolist() == [(1, 1), (3, 2)]
    assert table[["X", "Y", "Width", "Height"]].to_numpy().tolist() == [[10, 20, 30, 60], [100, 0, 60, 120]]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_pycocotools_reads_coco(write, make_frame, tmp_path):
    rng = np.random.default_rng(0)
    masks = [(rng.random((120, 160)) < share).astype(np.uint8) for share in (0, 0.001, 0.05, 0.5, 0.999, 1)]
    frames = [make_frame(index, {1: A}, mask=mask, label="fox") for index, mask in enumerate(masks)]
    write([*frames, make_frame(6, {2: B}, mask=None), make_frame(7)], "coco")
    coco = COCO(tmp_path / "coco.json")
    assert [image["frame"] for image in coco.imgs.values()] == list(range(8))
    *cut, boxed = coco.anns.values()
    for annotation, mask in zip(cut, masks, strict=True):
        assert np.array_equal(coco.annToMask(annotation), mask)
        assert annotation["segmentation"]["counts"].encode() == rle.encode(np.asfortranarray(mask))["counts"]
        assert (annotation["area"], coco.cats[annotation["category_id"]]["name"]) == (mask.sum(), "fox")
    assert (boxed["bbox"], boxed["track_id"], coco.imgs[boxed["image_id"]]["frame"]) == ([100, 0, 60, 120], 2, 6)


@pytest.mark.parametrize(
    ("label", "cell"), [("=1+1", "'=1+1"), ("\t@x", "'\t@x"), ("-1", "'-1"), ('猫, "a"\nb', '猫, "a"\nb'), (None, "")]
)
def test_a_label_stays_text_in_the_table(label, cell, write, make_frame, tmp_path):
    write([make_frame(3, {1: A}, label=label)], "csv")
    with (tmp_path / "tracks.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["id"], row["first_time"], row["label"]) == ("1", "0.3", cell)


def test_supervision_counts_and_annotates(make_frame):
    import supervision as sv

    line, image = sv.LineZone(sv.Point(80, 0), sv.Point(80, 120)), np.zeros((120, 160, 3), np.uint8)
    for frame in [make_frame(0), *(make_frame(n, {7: (10 * n, 40, 10 * n + 10, 60)}, label="b") for n in range(14))]:
        detections = frame.objects.to_supervision(frame.mask, classes=["a", "b"])
        line.trigger(detections)
        for annotator in (sv.MaskAnnotator(), sv.BoxAnnotator(), sv.LabelAnnotator()):
            image = annotator.annotate(image, detections)
    assert line.in_count + line.out_count == 1
    assert image[50, 135].any()
    assert (detections.tracker_id[0], detections.class_id[0], detections.area[0]) == (7, 1, 200)
    zone = sv.PolygonZone(np.array([[0, 0], [80, 0], [80, 119], [0, 119]]))
    assert zone.trigger(make_frame(0, {1: A, 2: B}).objects.to_supervision()).tolist() == [True, False]


@pytest.mark.parametrize(("size", "shown"), [((161, 121), (160, 120)), ((1, 1), (2, 2)), ((3840, 2160), (1920, 1080))])
def test_the_overlay_keeps_times_at_any_size(size, shown, write, make_frame, tmp_path):
    times = [5, 5.1, 5.5, 5.54]
    frames = (make_frame(n, {1: (0, 0, 1, 1)}, size=size, time=time, label="猫") for n, time in enumerate(times))
    write(frames, "video", "thumbnails", size=size)
    movie = decoded(tmp_path / "overlay.mp4")
    assert [time + 5 for time, _ in movie] == pytest.approx(times)
    assert movie[0][1].shape[1::-1] == shown


def test_the_overlay_tints_masks_and_leaves_trails_on_the_ground(write, make_frame, tmp_path):
    # The camera follows the object, which stays put in the picture as the ground slides left.
    pan = np.array([[1, 0, -8], [0, 1, 0], [0, 0, 1.0]])
    write([make_frame(n, {1: (110, 40, 150, 100)}, camera=pan) for n in range(10)], "video")
    _, image = decoded(tmp_path / "overlay.mp4")[-1]
    changed = np.abs(image - 100).max(axis=2) > 30
    assert changed[85, 130]
    assert changed[68:73, 62:105].any(axis=0).all()
    assert not changed[:, :50].any()
    assert np.abs(image[:20] - 100).max() <= 4


def test_clips_hold_the_movement_with_a_lead_in(write, make_frame, tmp_path):
    moving = {*range(30, 35), *range(50, 55), *range(100, 105)}
    summary = write((make_frame(n, {1: A} if n in moving else {}) for n in range(110)), "clips")
    assert [(clip["first_frame"], clip["last_frame"]) for clip in summary["clips"]] == [(20, 64), (90, 109)]
    assert [len(decoded(tmp_path / clip["file"])) for clip in summary["clips"]] == [45, 20]
    assert summary["clips"][0]["file"] == "clips/00h00m02.000s.mp4"


def test_memory_is_flat_in_the_length_of_the_clip(write, make_frame):
    used = {}

    def frames():
        for index in range(500):
            if index in (100, 300, 499):
                used[index] = tracemalloc.get_traced_memory()[0]
            yield make_frame(index, {1: (4, 4, 12, 12)}, size=(32, 32))

    tracemalloc.start()
    try:
        write(frames(), *WRITERS, size=(32, 32))
    finally:
        tracemalloc.stop()
    assert min(used[300] - used[100], used[499] - used[300]) < 50_000  # Python's own tables grow now and then


@pytest.mark.parametrize(("span", "count"), [({}, 30), ({"start": 0.2, "end": 1}, 20)])
def test_clips_are_not_thinned_with_the_tracked_frames(span, count, walk, tmp_path):
    (outcome,) = dotsrs.track_batch(walk, tmp_path, clips=True, every=3, **span)
    (clip,) = outcome.summary["clips"]
    assert [time for time, _ in decoded(outcome.folder / clip["file"])] == pytest.approx(np.arange(count) / 25)
