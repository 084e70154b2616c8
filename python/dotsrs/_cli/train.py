"""`dotsrs train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dotsrs._cli import console
from dotsrs._cli.shared import FAILED
from dotsrs._cli.training import Cues, Data, described


def train(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write the model to.")],
    cues: Cues = "default",
) -> int:
    """Learn categories or actions from one label per clip."""
    from dotsrs.datasets import load_dataset
    from dotsrs.recognition import training
    from dotsrs.recognition.model import KIND, VERSION
    from dotsrs.storage import check_replaceable

    examples = load_dataset(data)
    training.check_labels([str(example.label) for example in examples])
    check_replaceable(output, KIND, VERSION)
    clips, failed = described(examples, cues)
    labels, groups = [str(example.label) for example, _ in clips], [example.group for example, _ in clips]
    if failed:
        training.check_readable([str(example.label) for example in examples], labels)
    model = training.train([clip for _, clip in clips], labels, groups, cues)
    model.save(output)

    still = sum(not clip.moves for _, clip in clips)
    weights = ", ".join(f"{name} {weight:.2f}" for name, weight in model.weights.items())
    console.result(f"{output}: {len(model.labels)} labels from {len(clips) - still} clips")
    console.say(f"Weights of the cues: {weights}")
    console.say(f"{len(examples) - failed - still} done, {still} skipped, {failed} failed")
    return FAILED if failed else 0
