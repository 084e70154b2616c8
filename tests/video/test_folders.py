import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from dotsrs import VideoError
from dotsrs.video import read


def test_natural_order_among_stray_files(footage, tmp_path):
    folder = footage.folder(tmp_path / "frames")
    (folder / "frame3.png").rename(folder / "Frame003.PNG")
    (folder / "sub.png").mkdir()
    for stray in ("._frame1.png", "notes.txt", "Thumbs.db"):
        (folder / stray).write_text("stray")
    assert [footage.number(picture) for picture in read(folder)] == list(range(12))


def test_mixed_sizes_depths_and_formats(footage, tmp_path):
    images = {
        "0.jpg": footage.card(0),
        "1.png": footage.card(1).astype(np.uint16) * 257,
        "2.tif": footage.card(2)[..., 1].astype(np.uint16) * 257,
        "3.bmp": cv2.resize(footage.card(3), (301, 77)),
        "4.webp": footage.card(4),
        "5.png": cv2.cvtColor(footage.card(5), cv2.COLOR_BGR2BGRA),
        "6.pgm": footage.card(6)[..., 1],
    }
    for name, image in images.items():
        cv2.imwrite(str(tmp_path / name), image)
    Image.fromarray(footage.card(7)).convert("P").save(tmp_path / "7.png")
    Image.fromarray(footage.card(8)).convert("CMYK").save(tmp_path / "8.jpg")
    Image.fromarray(footage.card(9)).save(tmp_path / "9.jpg", progressive=True)
    Image.fromarray(footage.card(10)).save(tmp_path / "10.jpg", format="PNG")
    Image.fromarray(footage.card(11)).convert("1").save(tmp_path / "11.png")
    Image.fromarray(footage.card(12)).save(tmp_path / "12.png", dpi=(300, 300))
    Image.fromarray(footage.card(13)).save(tmp_path / "13.jpg", restart_marker_rows=1)
    (tmp_path / "13.jpg").write_bytes((tmp_path / "13.jpg").read_bytes() + b"a motion photo's video \xff\xd8\xff" * 99)
    preview = Image.fromarray(footage.card(0)).resize((32, 24))
    Image.fromarray(footage.card(14)).save(tmp_path / "14.jpg", "MPO", save_all=True, append_images=[preview])
    assert [(footage.number(p), p.bgr().shape) for p in read(tmp_path)] == [(n, (96, 128, 3)) for n in range(15)]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(name, orientation, footage, tmp_path):
    image, exif = Image.fromarray(footage.card(5)), Image.Exif()
    exif[0x0112] = orientation
    image.save(tmp_path / name, exif=exif)
    image.getexif()[0x0112] = orientation
    shown = np.asarray(ImageOps.exif_transpose(image))[..., ::-1]
    assert cv2.absdiff(next(read(tmp_path)).bgr(), shown).mean() < 5


def test_bad_images_are_passed_over_and_named(footage, tmp_path, threads):
    folder = footage.folder(tmp_path / "frames", 5)
    (folder / "frame0.png").write_bytes(b"")
    (folder / "frame2.png").write_bytes(b"no picture")
    pictures, damage = footage.drain(read(folder))
    assert [(picture.index, footage.number(picture)) for picture in pictures] == [(1, 1), (3, 3), (4, 4)]
    assert "frame0.png" in damage
    assert "frame2.png" in damage


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_half_an_image_does_not_pass(name, tmp_path):
    content = cv2.imencode(name, np.random.default_rng(0).integers(256, size=(96, 128, 3), dtype=np.uint8))[1]
    content[: len(content) // 2].tofile(tmp_path / name)
    with pytest.raises(VideoError, match=name):
        list(read(tmp_path))


def test_a_span_of_frames(footage, tmp_path):
    video = read(footage.folder(tmp_path / "frames"), start=0.12, end=0.4, every=3)
    assert [(picture.index, footage.number(picture)) for picture in video] == [(3, 3), (6, 6), (9, 9)]
    assert video.expected_frames == 3


def test_folders_that_are_no_clip(tmp_path):
    with pytest.raises(VideoError, match="no video and no images"):
        read(tmp_path)
    (tmp_path / "a.mp4").touch()
    with pytest.raises(VideoError, match="folder of videos"):
        read(tmp_path)
