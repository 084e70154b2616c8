"""Label tables for the protocols of the KTH and Weizmann action sets. docs/recognition.md gives the steps.

python benches/action_sets.py kth VIDEOS OUT         VIDEOS holds the .avi files and 00sequences.txt
python benches/action_sets.py weizmann VIDEOS OUT    VIDEOS holds files such as daria_bend.avi
"""

import argparse
import csv
import random
import re
from collections.abc import Iterator
from pathlib import Path

import cv2

from dotsrs.video import read

KTH_TEST_PEOPLE = {f"person{number:02}" for number in (2, 3, 5, 6, 7, 8, 9, 10, 22)}
WEIZMANN_TEST_PEOPLE = 3

Row = tuple[Path, str, str]


def kth(videos: Path, out: Path) -> Iterator[Row]:
    """Cut the videos into their sequences, without loss. The list counts frames from 1."""
    files = {path.name.removesuffix("_uncomp.avi"): path for path in videos.rglob("*_uncomp.avi")}
    listed = (videos / "00sequences.txt").read_text()
    for name, person, action, spans in re.findall(r"^((person\d+)_([a-z]+)_d\d)\s+frames(.*)", listed, re.MULTILINE):
        if name in files:
            with read(files[name]) as video:
                images = [picture.bgr() for picture in video]
            for first, last in re.findall(r"(\d+)-(\d+)", spans):
                path = out / f"{name}_{first}.avi"
                writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"FFV1"), video.rate, video.size)
                for image in images[int(first) - 1 : int(last)]:
                    writer.write(image)
                writer.release()
                yield path, action, person


def weizmann(videos: Path) -> Iterator[Row]:
    for path in sorted(path for path in videos.rglob("*_*") if path.suffix in (".avi", ".mp4")):
        person, action = path.stem.split("_")
        yield path, action if action.startswith("wave") else action.rstrip("12"), person  # some have two takes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["kth", "weizmann"])
    parser.add_argument("videos", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="chooses Weizmann's test people")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if options.set == "kth":
        rows, tested = list(kth(options.videos, options.out)), KTH_TEST_PEOPLE
    else:
        rows = list(weizmann(options.videos))
        tested = set(random.Random(options.seed).sample(sorted({row[2] for row in rows}), WEIZMANN_TEST_PEOPLE))
    for part in ("train", "test"):
        chosen = [
            (path.resolve(), label, person) for path, label, person in rows if (person in tested) == (part == "test")
        ]
        with (options.out / f"{part}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "label", "group"), *chosen])
        print(f"{options.out / part}.csv: {len(chosen)} clips")
