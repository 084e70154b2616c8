"""The cues by name. A new one is a file in this folder and a line in `CUES`."""

import os
from collections.abc import Iterable
from pathlib import Path

from dotsrs.errors import ArgumentError
from dotsrs.recognition.cue import Cue
from dotsrs.recognition.cues.appearance import Appearance
from dotsrs.recognition.cues.bag_of_compositions import BagOfCompositions
from dotsrs.recognition.cues.bag_of_parts import BagOfParts
from dotsrs.recognition.cues.dynamics import Dynamics
from dotsrs.recognition.cues.embedding import ObjectEmbedding, SceneEmbedding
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
    "embedding-object": ObjectEmbedding,
    "embedding-scene": SceneEmbedding,
    "flow": Flow,
    "limbs": Limbs,
    "motion": Motion,
    "shape": Shape,
    "surroundings": Surroundings,
    "texture": Texture,
    "trajectories": Trajectories,
    "travel": Travel,
}
SETS = {
    "default": ("dynamics", "flow", "limbs", "surroundings", "texture", "trajectories", "travel"),
    "embedding": ("embedding-object", "embedding-scene"),
}

Names = str | Iterable[str] | None
"""Cues and sets of them as a user names them: a list, or text with commas. "embedding=X" chooses the network."""


def names_of(cues: Names) -> tuple[str, ...]:
    """Each cue once, in a fixed order."""
    names: set[str] = set()
    choices = ", ".join([*SETS, *CUES])
    for text in ["default"] if cues is None else cues.split(",") if isinstance(cues, str) else cues:
        name, _, network = str(text).strip().partition("=")
        name = name.lower().replace("_", "-")
        if name in SETS | CUES and (not network or name.startswith("embedding")):
            names.update(f"{cue}={_anchored(network)}" if network else cue for cue in SETS.get(name, [name]))
        elif name or network:
            raise ArgumentError(f"there is no cue {text!r}; choose from {choices}")
    if not names:
        raise ArgumentError(f"name at least one cue: {choices}")
    return tuple(sorted(names))


def cue_of(name: str) -> Cue:
    """The cue with one of the names that `names_of` gives."""
    kind, *setting = name.split("=", 1)
    return CUES[kind](*setting)


def _anchored(network: str) -> str:
    """A folder as it is found from anywhere; a name on the hub stays."""
    folder = Path(os.path.expanduser(network))  # noqa: PTH111 (Path's raises for "~x")
    return str(folder.resolve()) if folder.is_dir() else network
