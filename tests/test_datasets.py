import cv2
import numpy as np
import pytest

from dotsrs import DatasetError
from dotsrs.datasets import Example, load_dataset
from dotsrs.video import read

CLEAN = "path,label,group\nclips/a.mp4,red deer,x\nclips/b.mp4,café,y\n"


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.fixture
def table(tmp_path):
    touch(tmp_path, "clips/a.mp4", "clips/b.mp4")

    def load(content, **settings):
        (tmp_path / "labels.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dataset(tmp_path / "labels.csv", **settings)

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("path,label,group", ' Path ,"LABEL",Group\u00a0'),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        'Paths and labels, "spring\n,,\n' + CLEAN,
        CLEAN.replace("/", "\\"),
        CLEAN.replace("red deer", " red\u00a0 deer").replace("é", "e\u0301"),
        CLEAN.replace("deer", "deer\0"),
        CLEAN + CLEAN,
        ',group,note,label,path\n1,x,"two\nlines",red deer,clips/a.mp4\n2,y,,café,clips/b.mp4',
    ],
)
def test_tables_as_people_save_them(text, table, tmp_path):
    clips = tmp_path / "clips"
    assert table(text) == [Example(clips / "a.mp4", "red deer", "x"), Example(clips / "b.mp4", "café", "y")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line names the columns path and label"),
        ("file,class\nclips/a.mp4,deer", "no line names the columns path and label"),
        ("path,label\n", "no clips"),
        ("path,label,Label\n", "two columns called 'label'"),
        (CLEAN.replace("café", "Red Deer"), "'red deer' and 'Red Deer' differ only by case"),
        (CLEAN.replace("café", "reddeer"), "differ only by case or spaces"),
        (CLEAN.replace(",y", ",X"), "groups 'x' and 'X'"),
        (CLEAN.replace("café", ""), "line 3 has no label"),
        (CLEAN.replace("clips/b.mp4", ""), "line 3 has no path"),
        (CLEAN.replace("red deer", "deer, red"), "line 2 has more cells"),
        (CLEAN.replace("red deer", '"red deer'), "quote"),
        (CLEAN.replace("b.mp4", "a.mp4"), "lines 2 and 3"),
        (CLEAN.replace("clips", "gone"), r"'gone/a.mp4' \(line 2\), 'gone/b.mp4' \(line 3\)"),
        (CLEAN.replace("b.mp4", "\0"), "line 3"),
        (CLEAN.replace("café", "\x1b[32mcafé"), "line 3 has a control character"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_ambiguous_tables_name_the_cause(text, cause, table):
    with pytest.raises(DatasetError, match=f"labels.csv: .*{cause}"):
        table(text)


def test_labels_and_groups_may_be_left_out(table, tmp_path):
    assert table("path\nclips/a.mp4", unlabelled=True) == [Example(tmp_path / "clips/a.mp4")]
    assert table(f"path,label\n{tmp_path}/clips/a.mp4,007") == [Example(tmp_path / "clips/a.mp4", "007")]


def listed(root, **settings):
    return [(example.path.relative_to(root).as_posix(), example.label) for example in load_dataset(root, **settings)]


def test_a_folder_per_label(tmp_path):
    touch(tmp_path, "fox/1.mp4", "fox/night/2.avi", "owl/burst/1.jpg", "owl/._1.mp4", "empty/notes.txt", ".git/a.mp4")
    assert listed(tmp_path) == [("fox/1.mp4", "fox"), ("fox/night/2.avi", "fox"), ("owl/burst", "owl")]


def test_loose_videos_and_stills_need_unlabelled(tmp_path):
    touch(tmp_path, "loose.mp4", "photo.jpg", "fox/1.jpg", "fox/2.jpg", "fox/burst/1.jpg")
    with pytest.raises(DatasetError, match=r"no label's subfolder: loose\.mp4"):
        load_dataset(tmp_path)
    assert listed(tmp_path, unlabelled=True) == [
        ("loose.mp4", None),
        ("photo.jpg", None),
        ("fox/burst", "fox"),
        ("fox/1.jpg", "fox"),
        ("fox/2.jpg", "fox"),
    ]
    assert load_dataset(tmp_path / "photo.jpg", unlabelled=True) == [Example(tmp_path / "photo.jpg")]


def test_missing_data(tmp_path):
    with pytest.raises(DatasetError, match="gone: no such file"):
        load_dataset(tmp_path / "gone")


def test_frames_are_one_clip_and_numbered_photos_are_stills(walk, tmp_path):
    frames = [picture.bgr() for picture in read(walk, end=0.4)]
    photos = np.random.default_rng(0).integers(0, 256, (10, 32, 32, 3), np.uint8)
    for name, images in {"burst": frames, "photos": photos}.items():
        (tmp_path / name).mkdir()
        for number, image in enumerate(images):
            cv2.imwrite(str(tmp_path / name / f"IMG_{number}.jpg"), image)
    stills = [(f"photos/IMG_{number}.jpg", "photos") for number in range(10)]
    assert listed(tmp_path, unlabelled=True) == [("burst", "burst"), *stills]
    assert load_dataset(tmp_path / "burst", unlabelled=True) == [Example(tmp_path / "burst")]
