"""The clips that are timed. Those that have to be made are kept in a cache outside the repository."""

import csv
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path

import av

from benches.real_data import DATA
from dotsrs.datasets import Example, load_dataset
from dotsrs.scenes import Camera, Person, Scene
from dotsrs.storage import replacing

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dotsrs-benches"
KTH = DATA / "clips/person15_walking_d1_uncomp.avi"
DAVIS = [DATA / f"davis-train/videos/{name}.mp4" for name in ("bus", "hike", "tennis", "train", "swing")]
CROWD = [
    Person([(x / 7, y), (x / 7 + 0.3 * (-1) ** (x + row), y)], height=0.22)
    for row, y in enumerate((0.64, 0.75, 0.86, 0.97))
    for x in range(1, 7)
]
RECIPES: dict[str, Callable[[Path], object]] = {
    "1 s": lambda path: encode(path, [KTH], (160, 120), 25, 0.2),
    "160x120": lambda path: encode(path, [KTH], (160, 120), 741, 0.12, rate=15),
    "6 min": lambda path: loop(made("160x120"), path, 6),
    "10 min": lambda path: loop(made("160x120"), path, 10),
    "60 min": lambda path: loop(made("160x120"), path, 60),
    "street": lambda path: encode(path, [DATA / "clips/vtest.avi"], (768, 576), 200, 2),
    "street, 3 min": lambda path: loop(made("street"), path, 3),
    "1080p, 1 min": lambda path: loop(made("1080p"), path, 1),
    "empty": lambda path: Scene((640, 360), 150, camera=Camera(shake=1)).write(path),
    "crowd": lambda path: Scene((640, 360), 150, camera=Camera(shake=1), actors=CROWD).write(path),
    "1080p": lambda path: encode(path, DAVIS, (1920, 1080), 300, 8),
    "4K": lambda path: encode(path, DAVIS, (3840, 2160), 150, 35),
}


@dataclass(frozen=True)
class Footage:
    """Gives the inputs by name. If `tiny`, they are only enough to see that each row runs."""

    tiny: bool

    def clip(self, name: str) -> Path:
        if self.tiny:
            return made("1 s")
        return made(name) if name in RECIPES else DATA / "clips" / name

    def copies(self, count: int) -> list[Path]:
        """Clips of one second."""
        paths = [CACHE / "copies" / f"{number}.mp4" for number in range(2 if self.tiny else count)]
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path in (path for path in paths if not path.exists()):
            with replacing(path) as draft:
                shutil.copyfile(made("1 s"), draft)
        return paths

    def davis(self) -> list[Path]:
        return [self.clip("1 s")] if self.tiny else sorted((DATA / "davis-train/videos").iterdir())

    def labelled(self, name: str, labels: int, each: int) -> tuple[Path, list[Path]]:
        """A table with `each` clips for each of the first labels of a data set, and the clips."""
        name, labels, each = ("covers", 2, 2) if self.tiny else (name, labels, each)
        by_label: dict[str | None, list[Example]] = {}
        for example in load_dataset(DATA / name / "labels.csv"):
            by_label.setdefault(example.label, []).append(example)
        chosen = [example for examples in islice(by_label.values(), labels) for example in examples[:each]]
        table = CACHE / f"{name} {labels}x{each}.csv"
        with replacing(table) as draft, draft.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "label"), *((example.path, example.label) for example in chosen)])
        return table, [example.path for example in chosen]


def made(name: str) -> Path:
    path = CACHE / f"{name}.mp4"
    if not path.exists():
        draft = path.with_stem(f"draft {os.getpid()} {name}")
        RECIPES[name](draft)
        draft.replace(path)
    return path


def encode(
    path: Path, sources: Iterable[Path], size: tuple[int, int], frames: int, megabits: float, rate: int = 25
) -> None:
    """The first frames of clips, one clip after another, scaled and saved as H.264 at `megabits` a second."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "veryfast"})
        encoder = stream.codec_context
        (encoder.width, encoder.height), encoder.bit_rate = size, round(megabits * 1e6)
        for frame in islice(chain.from_iterable(map(_decoded, sources)), frames):
            planes = frame.reformat(*size, "yuv420p", interpolation="BICUBIC").to_ndarray()
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))  # without the old times
        container.mux(stream.encode())


def loop(source: Path, target: Path, minutes: int) -> None:
    """Repeat a clip's packets."""
    start = 0
    with av.open(source) as reader, av.open(target, "w") as writer:
        stream = reader.streams.video[0]
        copy = writer.add_stream_from_template(stream)
        while start * stream.time_base < 60 * minutes:
            reader.seek(0)
            for packet in (packet for packet in reader.demux(stream) if packet.size):
                packet.pts, packet.dts, packet.stream = packet.pts + start, packet.dts + start, copy
                writer.mux(packet)
            start += stream.duration


@cache
def frames_in(path: Path) -> int:
    with av.open(path) as container:
        return container.streams.video[0].frames


def _decoded(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(path) as container:
        yield from container.decode(video=0)
