"""Floors on accuracy, a little under the figures of docs/benchmarks.md."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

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
