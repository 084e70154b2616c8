"""Footage for `dotsrs demo`, rendered so that nothing has to be downloaded."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from dotsrs import parallel
from dotsrs.arrays import Image
from dotsrs.export.drawing import Painter
from dotsrs.recognition.recognizer import Recognizer
from dotsrs.scenes import Actor, Animal, Camera, Car, Cover, Person, Scene
from dotsrs.storage import replacing
from dotsrs.tracking import track

STREET = Scene(
    (768, 432),
    frames=75,
    seed=1,
    camera=Camera(shake=1, pan=0.15),
    actors=[
        Person([(0.12, 0.93), (0.42, 0.95)], height=0.42),
        Car([(1.05, 0.7), (0.6, 0.68)], height=0.2),
        Animal([(0.56, 0.95), (0.92, 0.92)]),
    ],
)
PICTURE_TIME = 1.8
"""Seconds into `STREET`."""
CLIPS_A_LABEL = 5
POSTERS = {"atlas": 1, "comet": 2, "tango": 3}
"""The seed of each."""

_SMALL = (384, 216)
_SMALL_FRAMES = 20
_KINDS: dict[str, tuple[type[Actor], float]] = {"animal": (Animal, 0.25), "car": (Car, 0.24), "person": (Person, 0.45)}


def render(folder: Path) -> None:
    """Write street.mp4, labelled clips in things/ and posters/, and poster.png and unknown.mp4 to ask about."""
    scenes = {"street.mp4": STREET, "unknown.mp4": _thing("animal", 99), **dict(_labelled())}
    jobs = [(scene, parallel.anchored(folder / name)) for name, scene in scenes.items()]
    for result in parallel.map_clips(_write, jobs):
        if isinstance(result, Exception):
            raise result
    _save(folder / "poster.png", Cover.still(POSTERS["comet"]))


def draw(video: Path, model: Path, path: Path) -> None:
    """Save one frame of the overlay, free of the video's compression."""
    painter = Painter(STREET.size)
    with track(video, masks=True, pictures=True) as frames:
        for frame in Recognizer.load(model).annotate(frames):
            image = painter.paint(frame)
            if frame.time >= PICTURE_TIME:
                break
    _save(path, image)


def _labelled() -> Iterator[tuple[str, Scene]]:
    for place, label in enumerate(_KINDS):
        for number in range(1, CLIPS_A_LABEL + 1):
            yield f"things/{label}/{number}.mp4", _thing(label, 10 * (place + 1) + number)
    for label, seed in POSTERS.items():
        for number in (1, 2):
            poster = Cover([(0.35, 0.85), (0.55, 0.85)], height=0.7, seed=seed)
            yield f"posters/{label}/{number}.mp4", _small(poster, number)


def _thing(label: str, seed: int) -> Scene:
    rng, (kind, height) = np.random.default_rng(seed), _KINDS[label]
    start, step, ground = rng.uniform(0.4, 0.6), rng.uniform(0.08, 0.14) * (-1) ** seed, rng.uniform(0.7, 0.95)
    return _small(kind([(start, ground), (start + step, ground)], height=height * rng.uniform(0.85, 1.15)), seed)


def _small(actor: Actor, seed: int) -> Scene:
    return Scene(_SMALL, _SMALL_FRAMES, seed=seed, camera=Camera(shake=1), actors=[actor])


def _save(path: Path, image: Image) -> None:
    with replacing(path) as draft:
        draft.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def _write(job: tuple[Scene, Path]) -> Path:
    return Scene.write(*job)
