import os
import shutil
import subprocess
import sys

import pytest

CALL = [sys.executable, "-m", "dotsrs", "track", "--end", "0.1", "-o", "runs"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")


def test_tracking_goes_on_when_nobody_reads(walk, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    ending = subprocess.run([*CALL, walk, walk, "--threads", "1"], cwd=tmp_path, stdout=writing, stderr=writing)
    os.close(writing)
    assert ending.returncode == 0
    assert len(list(tmp_path.glob("runs/*/summary.json"))) == 2


def test_a_narrow_encoding_and_no_standard_error(walk, tmp_path):
    shutil.copy(walk, tmp_path / "猫é.mp4")
    call, settings = ["sh", "-c", '"$@" 2>&-', "sh", *CALL, "猫é.mp4"], os.environ | {"PYTHONIOENCODING": "cp1252"}
    ending = subprocess.run(call, cwd=tmp_path, env=settings, stdout=subprocess.PIPE, encoding="cp1252")
    assert ending.returncode == 0
    assert ending.stdout.startswith(r"runs/\u732bé: ")
    assert ending.stdout.count("\n") == 1
