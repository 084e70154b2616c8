"""Scores `dotsrs track` on real footage with the data's own tools, and prints a JSON line for each set.

python benches/accuracy.py [davis-train] [bms] [covers] [pets] [--masks] [--clips]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from real_data import DATA

SETS = ("davis-train", "bms", "covers", "pets")
sys.path.insert(0, str(DATA.parent / "tools"))


def scores(name: str, masks: bool) -> dict[str, dict[str, float]]:
    """The figures of each clip, and under "mean" those of the set."""
    videos = DATA / "clips" / "vtest.avi" if name == "pets" else DATA / name / "videos"
    with tempfile.TemporaryDirectory() as runs:
        call = [sys.executable, "-m", "dotsrs", "track", "-q", videos, "-o", runs, *["--masks"] * masks]
        subprocess.run(call, check=True, stdout=subprocess.DEVNULL)
        if name == "pets":
            from score_mot import score_mot

            return {"mean": score_mot(DATA / "pets" / "gt.txt", Path(runs, "vtest", "tracks.jsonl"))}
        from score import score

        return score(DATA / name / "masks", Path(runs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, help=", ".join(SETS))
    parser.add_argument("--masks", action="store_true")
    parser.add_argument("--clips", action="store_true", help="a line for each clip too")
    options = parser.parse_args()
    if not DATA.is_dir():
        sys.exit(f"skipped: no real footage in {DATA}; set DOTSRS_DATA")
    for name in options.sets:
        for clip, figures in scores(name, options.masks).items():
            if options.clips or clip == "mean":
                shown = {key: round(value, 3) for key, value in figures.items() if options.masks or key != "J"}
                print(json.dumps({"set": name, "clip": clip} | shown), flush=True)
