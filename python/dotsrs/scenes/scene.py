"""A clip put together from a backdrop, actors and a camera."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import cached_property
from os import PathLike
from pathlib import Path
from statistics import NormalDist
from typing import Literal, cast

import av
import cv2
import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Doubles, Floats, Image, Ints, Size
from dotsrs.errors import ArgumentError
from dotsrs.scenes.actor import Actor, Parts
from dotsrs.scenes.backdrop import BACKDROPS, hedge, near_tree
from dotsrs.scenes.camera import Camera
from dotsrs.scenes.sprite import Sprite, move

MOST_ACTORS = 255  # ids fit a byte
HEDGE_NEARNESS = 1.7  # how many times further the hedge shifts than the backdrop
SHADOW_DARKNESS = 0.4
SHADOW_SLANT = np.array([[1, -0.6, 0], [0, 0.2, 0], [0, 0, 1]])  # lays an actor on the ground, behind and to the right
# With its macroblock tree, x264 gives other bytes from run to run.
ENCODING = {"crf": "18", "preset": "veryfast", "mbtree": "0"}

_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((level + 0.5) / 256) for level in range(256)])
_BACKDROP, _HEDGE, _TREE, _ACTORS, _NOISE = range(1, 6)  # separate streams of random numbers


@dataclass(frozen=True, eq=False)
class Truth:
    """A rendered frame and what is in it.

    Attributes:
        index: the frame's place in the clip, from 0.
        time: seconds since the first frame.
        image: (height, width, 3) BGR.
        mask: (height, width) the id of the actor seen at each pixel, or 0. `scene.actors[0]` has id 1.
        ids: (n,) the actors that can be seen.
        boxes: (n, 4) x0, y0, x1, y1 round what is seen of each; x1 and y1 are exclusive.
        camera: (3, 3) the map of the backdrop from the previous frame to this one, with pixel centres at whole
            numbers; the identity in the first frame.
    """

    index: int
    time: float
    image: Image = field(repr=False)
    mask: Image = field(repr=False)
    ids: Ints
    boxes: Floats
    camera: Doubles


@dataclass(frozen=True)
class Scene:
    """A clip that is rendered on demand: iterate over it or index it for each frame's `Truth`.

    Attributes:
        size: the picture's width and height. A scene looks the same at every size of one shape.
        frames: the clip's length.
        rate: frames per second.
        seed: chooses the backdrop, the shake, the noise and the looks of actors that have no seed.
        actors: those lower in the picture pass in front.
        parallax: adds a hedge along the lower edge that is nearer than all else, and so shifts further.
        occluder: where a tree stands in front of the actors, as a fraction of the first frame's width.
        shadows: whether actors cast shadows, which are no part of the mask.
        light: the brightness of the last frame over that of the first.
        noise: the standard deviation of the sensor's noise, in gray levels.
    """

    size: Size = (480, 270)
    frames: int = 50
    rate: float = 25
    seed: int = 0
    _: KW_ONLY
    camera: Camera = field(default_factory=Camera)
    actors: Sequence[Actor] = ()
    backdrop: Literal["street", "park"] = "street"
    parallax: bool = False
    occluder: float | None = None
    shadows: bool = False
    light: float = 1
    noise: float = 1.5

    def __post_init__(self) -> None:
        if not all(value > 0 for value in (*self.size, self.frames, self.rate)):
            raise ArgumentError(f"size, frames and rate must be positive, not {self.size}, {self.frames}, {self.rate}")
        if self.backdrop not in BACKDROPS:
            raise ArgumentError(f"backdrop must be one of {', '.join(BACKDROPS)}, not {self.backdrop!r}")
        if len(self.actors) > MOST_ACTORS:
            raise ArgumentError(f"a scene takes at most {MOST_ACTORS} actors, not {len(self.actors)}")

    def __len__(self) -> int:
        return self.frames

    def __iter__(self) -> Iterator[Truth]:
        return (self[index] for index in range(self.frames))

    def __getitem__(self, index: int) -> Truth:
        index = range(self.frames)[index]
        view = self._view(index)
        picture = self._backdrop.moved(view).fill(self.size)
        mask = np.zeros(picture.shape[:2], np.uint8)
        self._draw_actors(index, view, picture, mask)
        if self.occluder is not None:
            self._tree.moved(view @ move(self.occluder * self._aspect)).paste(picture, mask)
        if self.parallax:
            self._hedge.moved(self._view(index, HEDGE_NEARNESS)).paste(picture, mask)

        boxes = np.array([cv2.boundingRect(np.uint8(1) * (mask == id_ + 1)) for id_ in range(len(self.actors))])
        boxes = boxes.reshape(-1, 4).astype(np.float32)
        seen = np.flatnonzero(boxes[:, 2])
        boxes[:, 2:] += boxes[:, :2]
        camera = view @ np.linalg.inv(self._view(index - 1)) if index else np.eye(3)
        return Truth(index, index / self.rate, self._expose(index, picture), mask, seen + 1, boxes[seen], camera)

    def write(self, path: str | PathLike[str]) -> Path:
        """Save the clip as H.264, making its folder if need be, and return its path."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file, av.open(file, "w") as container:
            rate = Fraction(self.rate).limit_denominator(1001)
            stream = container.add_stream("libx264", rate, ENCODING)
            encoder = stream.codec_context
            encoder.width, encoder.height = self.size
            encoder.pix_fmt = "yuv444p" if encoder.width % 2 or encoder.height % 2 else "yuv420p"
            encoder.thread_count = 1  # Its output depends on the number of threads.
            for truth in self:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(truth.image, "bgr24")))
            container.mux(stream.encode())
        return path

    def _draw_actors(self, index: int, view: Doubles, picture: Image, mask: Image) -> None:
        figures = []
        for id_, (actor, parts) in enumerate(zip(self.actors, self._parts, strict=True), start=1):
            place, gait = actor.locate(index / self.rate, self._last / self.rate, self._aspect)
            figure = Sprite.flatten([part.moved(view @ place) for part in actor.pose(parts, gait)], self.size)
            figures.append((place[1, 2], id_, figure))
            if self.shadows:
                ground = view @ move(*place[:2, 2])
                _shadow(figure).moved(ground @ SHADOW_SLANT @ np.linalg.inv(ground)).paste(picture)
        for _, id_, figure in sorted(figures):
            figure.paste(picture, mask, id_)

    def _expose(self, index: int, picture: Image) -> Image:
        # A table over random bytes is many times quicker than drawing normal numbers.
        levels = np.clip(np.rint(128 + self.noise * _NORMAL_QUANTILES), 0, 255).astype(np.uint8)
        draws = np.frombuffer(self._rng(_NOISE, index).bytes(self.size[0] * self.size[1]), np.uint8)
        noise = cv2.cvtColor(cv2.LUT(draws.reshape(picture.shape[:2]), levels), cv2.COLOR_GRAY2BGR)
        gain = 1 + (self.light - 1) * index / self._last
        return cast(Image, cv2.addWeighted(cv2.cvtColor(picture, cv2.COLOR_BGRA2BGR), gain, noise, 1, -128))

    def _view(self, index: int, nearness: float = 1) -> Doubles:
        return self.camera.view(self.size, index / self.rate, index / self._last, self.seed, nearness)

    def _rng(self, stream: int, item: int = 0) -> Generator:
        return np.random.default_rng([self.seed, stream, item])

    @property
    def _last(self) -> int:
        return max(self.frames - 1, 1)

    @property
    def _aspect(self) -> float:
        return self.size[0] / self.size[1]

    @cached_property
    def _backdrop(self) -> Sprite:
        return BACKDROPS[self.backdrop](self._rng(_BACKDROP), self.size[1])

    @cached_property
    def _tree(self) -> Sprite:
        return near_tree(self._rng(_TREE), self.size[1])

    @cached_property
    def _hedge(self) -> Sprite:
        shift = HEDGE_NEARNESS * self.camera.pan * self._aspect
        return hedge(self._rng(_HEDGE), self.size[1], min(shift, 0) - 0.5, max(shift, 0) + self._aspect + 0.5)

    @cached_property
    def _parts(self) -> list[Parts]:
        return [
            actor.paint(
                self._rng(_ACTORS, number) if actor.seed is None else np.random.default_rng(actor.seed),
                actor.height * self.size[1],
            )
            for number, actor in enumerate(self.actors)
        ]


def _shadow(figure: Sprite) -> Sprite:
    pixels = np.zeros_like(figure.pixels)
    pixels[..., 3] = cv2.blur(figure.pixels[..., 3], (3, 5)) * SHADOW_DARKNESS
    return Sprite(pixels, figure.pose)
