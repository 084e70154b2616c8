"""Floors on accuracy, a little under the figures of docs/benchmarks.md."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import dotsrs

ACCURACY = Path(__file__).parents[2] / "benches" / "accuracy.py"


@pytest.mark.parametrize(
    ("options", "floors"),
    [
        (["davis-train"], {"box": 0.63, "identity": 0.9}),
        (["bms"], {"box": 0.6}),
        (["pets"], {"mota": 0.76, "idf1": 0.72}),
        (["davis-train", "--masks"], {"J": 0.735, "box": 0.7}),
        (["bms", "--masks"], {"J": 0.76}),
    ],
    ids=lambda value: " ".join(value),
)
def test_accuracy_does_not_slip(data, options, floors):
    printed = subprocess.run([sys.executable, ACCURACY, *options], capture_output=True, text=True, check=True).stdout
    figures = json.loads(printed)
    assert {name: figures[name] for name, floor in floors.items() if figures[name] < floor} == {}


@pytest.mark.parametrize("name", ["Biking_g10_c03", "Biking_g20_c02", "Surfing_g24_c03", "JumpingJack_g15_c01"])
def test_things_are_found_in_restless_and_in_blank_scenes(data, name):
    (video,) = data.glob(f"ucf9/*/v_{name}.mp4")
    seen = [len(frame.objects) > 0 for frame in dotsrs.track(video)]
    assert sum(seen) > len(seen) / 2


def test_a_restless_first_frame_is_no_object(data):
    (video,) = data.glob("ucf9/*/v_Surfing_g17_c02.mp4")
    boxes = next(dotsrs.track(video)).objects.boxes
    assert (boxes[:, 2] - boxes[:, 0] < 300).all()
