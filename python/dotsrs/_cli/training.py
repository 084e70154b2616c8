"""What `train` and `evaluate` share."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dotsrs._cli import console
from dotsrs.errors import DotsrsError

if TYPE_CHECKING:
    from dotsrs.datasets import Example
    from dotsrs.recognition.evaluation import Labelled

_CUES = (
    "Any of default, dynamics, flow, limbs, surroundings, texture, trajectories, travel; the paper's shape, "
    "appearance, motion, bag-of-parts, bag-of-compositions; and embedding or embedding=FOLDER, a pretrained network."
)

Data = Annotated[
    str, Argument(metavar="DATA", help="A folder with a subfolder per label, or a CSV of path, label and maybe group.")
]
Cues = Annotated[str, Option("--cues", metavar="CUE,...", help=_CUES)]


def described(examples: Sequence["Example"], cues: str) -> tuple["Labelled", int]:
    """The clips that could be read, and how many failed or were damaged. Each fault is reported."""
    from dotsrs.recognition.descriptions import describe_each

    clips, failed = [], 0
    with console.progress("Tracking"), closing(describe_each([example.path for example in examples], cues)) as results:
        for example, clip in zip(examples, results, strict=True):
            if not isinstance(clip, DotsrsError):
                clips.append((example, clip))
            if fault := str(clip) if isinstance(clip, DotsrsError) else clip.fault:
                console.complain(fault)
                failed += 1
    return clips, failed
