"""The cues by name. A new one is a file in this folder and a line in `CUES`."""

import os
from collections.abc import Iterable

from dotsrs.errors import ArgumentError
from dotsrs.recognition.cue import Cue
from dotsrs.recognition.cues.appearance import Appearance
from dotsrs.recognition.cues.bag_of_compositions import BagOfCompositions
from dotsrs.recognition.cues.bag_of_parts import BagOfParts
from dotsrs.recognition.cues.dynamics import Dynamics
from dotsrs.recognition.cues.embedding import Embedding
from dotsrs.recognition.cues.flow import Flow
from dotsrs.recognition.cues.limbs import Limbs
from dotsrs.recognition.cues.motion import Motion
from dotsrs.recognition.cues.shape import Shape
from dotsrs.recognition.cues.surroundings import Surroundings
from dotsrs.recognition.cues.texture import Texture
from dotsrs.recognition.cues.trajectories import Trajectories
from dotsrs.recognition.cues.travel import Travel

CUES: dict[str, type[Cue]] = {
    "appearance": Appearance,
    "bag-of-compositions": BagOfCompositions,
    "bag-of-parts": BagOfParts,
    "dynamics": Dynamics,
    "embedding": Embedding,
    "flow": Flow,
    "limbs": Limbs,
    "motion": Motion,
    "shape": Shape,
    "surroundings": Surroundings,
    "texture": Texture,
    "trajectories": Trajectories,
    "travel": Travel,
}
DEFAULT = ("dynamics", "flow", "limbs", "surroundings", "texture", "trajectories", "travel")

Names = str | Iterable[str] | None
"""Cues as a user names them: a list, or text with commas. "default" and None stand for `DEFAULT`."""


def names_of(cues: Names) -> tuple[str, ...]:
    """Each cue once, in a fixed order."""
    names: set[str] = set()
    for text in DEFAULT if cues is None else cues.split(",") if isinstance(cues, str) else cues:
        name, _, setting = str(text).strip().partition("=")
        name = name.lower().replace("_", "-")
        if name == "embedding" and setting:
            folder = os.path.expanduser(setting)  # noqa: PTH111 (Path's raises for "~x")
            names.add(f"{name}={os.path.realpath(folder) if os.path.isdir(folder) else folder}")  # noqa: PTH112
        elif name in (*CUES, "default") and not setting:
            names.update(DEFAULT if name == "default" else [name])
        elif name or setting:
            raise ArgumentError(f"there is no cue {text!r}; choose from default, {', '.join(CUES)}")
    if not names:
        raise ArgumentError(f"name at least one cue: default, {', '.join(CUES)}")
    return tuple(sorted(names))


def cue_of(name: str) -> Cue:
    """The cue with one of the names that `names_of` gives."""
    kind, *setting = name.split("=", 1)
    return CUES[kind](*setting)
