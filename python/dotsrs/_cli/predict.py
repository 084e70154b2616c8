"""`dotsrs predict`."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dotsrs._cli import console
from dotsrs._cli.shared import FAILED
from dotsrs.errors import DotsrsError

DIGITS = 6


def predict(
    model_path: Annotated[Path, Argument(metavar="MODEL", help="A file that train wrote.")],
    inputs: Annotated[list[str], Argument(metavar="VIDEO...", help="Video files, folders of frames or of videos.")],
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each clip.")] = False,
) -> int:
    """Give each clip the label of the most prominent moving thing in it.

    To label every object, use track --model.
    """
    from dotsrs.recognition.model import NOTHING_MOVES, Model
    from dotsrs.recognition.prediction import predict_each
    from dotsrs.video import find_clips, source_name

    model = Model.load(model_path)
    sources, failed = [clip.source for clip in find_clips(inputs)], 0
    with console.progress("Predicting"), closing(predict_each(model, sources)) as clips:
        for source, clip in zip(sources, clips, strict=True):
            name = source_name(source)
            record: dict[str, object] = {"video": name, "label": None, "probabilities": {}}
            if isinstance(clip, DotsrsError):
                record["error"], answer = str(clip), "no label: it cannot be read"
            else:
                probabilities = clip.probabilities
                record["probabilities"] = dict(zip(model.labels, probabilities.round(DIGITS).tolist(), strict=True))
                if clip.label is not None:
                    record["label"] = clip.label
                    answer = f"{clip.label} ({probabilities.max():.2f})"
                else:
                    record["reason"], answer = NOTHING_MOVES, f"no label: {NOTHING_MOVES}"
                if clip.fault:
                    record["error"] = clip.fault
            if "error" in record:
                console.complain(str(record["error"]))
                failed += 1
            console.result(json.dumps(record) if as_json else f"{name}: {answer}")
    console.say(f"{len(sources) - failed} done, {failed} failed")
    return FAILED if failed else 0
