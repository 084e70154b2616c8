import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from dotsrs.datasets import Example
from dotsrs.recognition import Description, Evaluation
from dotsrs.recognition.evaluation import Verdict, folds_of
from dotsrs.scenes import Person, Scene

KINDS = ["animal", "car", "person"]


def test_train_reports_bad_clips_and_learns_from_the_rest(cli, footage, model_file, tmp_path):
    data = shutil.copytree(footage / "train", tmp_path / "data")
    (data / "car/broken.mp4").write_text("no video")
    shutil.copy(footage / "empty.mp4", data / "person")
    ending = cli("train", data, "-o", tmp_path / "model")
    assert (ending.status, ending.out) == (1, f"{tmp_path / 'model'}: 3 labels from 9 clips\n")
    assert "broken.mp4" in ending.err
    assert "empty.mp4: nothing moves" in ending.err
    assert ending.err.endswith("9 done, 1 skipped, 1 failed\n")
    assert (tmp_path / "model").read_bytes() == model_file.read_bytes()


def test_train_overwrites_nothing_but_a_model(cli, footage, tmp_path):
    video = shutil.copy(footage / "empty.mp4", tmp_path / "precious.mp4")
    for place in (video, tmp_path, video / "model"):
        assert cli("train", footage / "train", "-o", place).status == 2
    assert video.read_bytes() == (footage / "empty.mp4").read_bytes()


def test_predict_prints_a_line_for_each_input_in_order(cli, model_file, recognizer, footage, unseen, tmp_path):
    whole = Scene((96, 64), 40, actors=[Person([(0.3, 0.9), (0.7, 0.9)], height=0.6)]).write(tmp_path / "cut.mkv")
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size * 9 // 10])
    ending = cli("predict", model_file, footage / "test", tmp_path / "gone.mp4", whole, "--json")
    *good, gone, cut = map(json.loads, ending.out.splitlines())
    assert ending.status == 1
    assert [(line["video"], line["label"]) for line in good] == list(zip(map(str, unseen), KINDS, strict=True))
    probabilities = [[line["probabilities"][kind] for kind in KINDS] for line in good]
    assert probabilities == pytest.approx(recognizer.predict_proba(unseen), abs=1e-6)
    assert (gone["label"], cut["label"]) == (None, "person")
    assert gone["error"] in ending.err
    assert cut["error"] in ending.err


def test_an_empty_scene_is_no_failure_and_predict_needs_no_scikit_learn(model_file, footage):
    command = [sys.executable, "-X", "importtime", "-m", "dotsrs", "predict", model_file, footage / "empty.mp4"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"{footage / 'empty.mp4'}: no label: nothing moves in it\n"
    assert "sklearn" not in done.stderr


def test_track_labels_objects(cli, model_file, unseen, tmp_path):
    assert cli("track", unseen[1], "-o", tmp_path, "--model", model_file).status == 0
    assert [track["label"] for track in json.loads((tmp_path / "3/summary.json").read_text())["tracks"]] == ["car"]


def test_evaluate_cross_validates(cli, footage):
    result = json.loads(cli("evaluate", footage / "train", "--cues", "texture", "--json").out)
    assert result["labels"] == KINDS
    assert np.sum(result["confusion"], axis=1).tolist() == [3, 3, 3]
    assert result["per_video"] == pytest.approx(np.trace(result["confusion"]) / 9)
    assert min(result["per_video"], result["per_frame"]) > 0.7


def test_the_report_shows_the_mistaken_clips(cli, footage, training, unseen, tmp_path, open_report):
    names = dict(zip(KINDS, ["<script>alert(1)</script>", "car", "person"], strict=True))
    odd = shutil.copy(unseen[1], tmp_path / "<img src=x onerror=alert(2)>.mp4")
    tests = [(odd, "animal"), (unseen[0], "animal"), (unseen[2], "person"), (footage / "empty.mp4", "person")]
    for name, rows in {"train.csv": zip(*training, strict=True), "test.csv": tests}.items():
        (tmp_path / name).write_text("path,label\n" + "".join(f"{path},{names[kind]}\n" for path, kind in rows))
    report = tmp_path / "report.html"
    ending = cli("evaluate", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--report", report)
    assert ending.status == 0
    assert "Rate per video: 0.500" in ending.out
    assert ending.out.splitlines()[-1].split() == ["3", "person", ".", ".", "1", "1"]

    page = open_report(report)
    assert page.locator("h3").all_inner_texts() == [
        f"{names['animal']} taken for car",
        "person with no label, as nothing moves",
    ]
    assert odd.name in page.locator("figcaption").first.inner_text()
    assert page.locator("figure img").evaluate("image => image.naturalWidth") > 0
    page.locator("td.miss a").first.click()
    assert page.locator("h3:target").inner_text().endswith("taken for car")


@pytest.mark.parametrize(
    ("groups", "test", "message"),
    [
        ("aaabcdbcd", None, "all clips of 'animal' fall in one fold"),
        ("abcabcabc", "{unseen},car,b", "share the group 'b'"),
        ("abcabcabc", "{seen},animal,z", "share the clip"),
        ("abcabcabc", "{unseen},boat,z", "no clip of the label 'boat'"),
    ],
)
def test_evaluate_refuses_a_split_that_would_mislead(groups, test, message, cli, training, unseen, tmp_path):
    rows = "".join(f"{path},{label},{group}\n" for path, label, group in zip(*training, groups, strict=True))
    (tmp_path / "train.csv").write_text(f"path,label,group\n{rows}")
    (tmp_path / "test.csv").write_text(f"path,label,group\n{test}".format(seen=training[0][0], unseen=unseen[1]))
    ending = cli("evaluate", tmp_path / "train.csv", *(["--test", tmp_path / "test.csv"] if test else []))
    assert ending.status == 2
    assert message in ending.err


def test_a_groups_fold_is_its_place_among_the_sorted_groups(tmp_path):
    examples = [Example(tmp_path / str(number), "x", group) for number, group in enumerate("gfedcbaa")]
    assert folds_of(examples).tolist() == [1, 0, 4, 3, 2, 1, 0, 0]


def test_rates_are_averaged_over_labels():
    clip = Description("", {}, 10, 10, None, False)
    cases = [("a", "a", 10), ("a", "a", 5), ("a", "b", 3), ("a", None, 0), ("b", "b", 9)]
    result = Evaluation([Verdict(clip, truth, label, 1, frames) for truth, label, frames in cases])
    assert result.confusion.tolist() == [[2, 1, 1], [0, 1, 0]]
    assert (result.per_video, result.per_frame) == pytest.approx(((2 / 4 + 1) / 2, (18 / 40 + 9 / 10) / 2))
