"""`dotsrs evaluate`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dotsrs._cli import console
from dotsrs._cli.shared import FAILED
from dotsrs._cli.training import Cues, Data, described
from dotsrs.errors import VideoError

if TYPE_CHECKING:
    from dotsrs.recognition import Evaluation


def evaluate(
    data: Data,
    test: Annotated[str | None, Option(metavar="DATA", help="Train on all of DATA, and test on these clips.")] = None,
    cues: Cues = "default",
    as_json: Annotated[bool, Option("--json", help="Print one line of JSON.")] = False,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a page with the mistaken clips.")] = None,
) -> int:
    """Measure how often a model would be right, by five-fold cross-validation.

    Clips of one group stay in one fold. Rates are averaged over the labels.
    """
    from dotsrs.datasets import load_dataset
    from dotsrs.recognition import evaluation, training
    from dotsrs.reports.page import check_page_path, thumbnail, write_page

    examples, tests = load_dataset(data), load_dataset(test) if test else []
    labels = [str(example.label) for example in examples]
    training.check_labels(labels)
    if tests:
        evaluation.check_apart(examples, tests)
    else:
        evaluation.folds_of(examples)
    if report:
        check_page_path(report)

    clips, failed = described([*examples, *tests], cues)
    for_test = set(tests)
    seen = [(example, clip) for example, clip in clips if example not in for_test]
    unseen = [(example, clip) for example, clip in clips if example in for_test]
    if failed:
        training.check_readable(labels, [str(example.label) for example, _ in seen])
    if tests and not unseen:
        raise VideoError(f"{test}: none of its clips can be read")
    result = evaluation.validate(seen, unseen, cues) if tests else evaluation.cross_validate(seen, cues)

    for line in [json.dumps(_record(result))] if as_json else _table(result):
        console.result(line, go_on=True)
    if report:
        write_page(
            report,
            "evaluation.html",
            title=f"Evaluation of {data}",
            result=result,
            cues=cues,
            test=test,
            thumbnail=thumbnail,
        )
        console.say(f"The report is {report}")
    for _, clip in clips:
        if not clip.moves:
            console.say(f"{clip.name}: nothing moves in it")
    console.say(f"{len(examples) + len(tests) - failed} done, {failed} failed")
    return FAILED if failed else 0


def _record(result: "Evaluation") -> dict[str, object]:
    return {
        "labels": result.labels,
        "per_video": result.per_video,
        "per_frame": result.per_frame,
        "confusion": result.confusion[:, :-1].tolist(),
        "no_label": result.confusion[:, -1].tolist(),
    }


def _table(result: "Evaluation") -> Iterator[str]:
    yield f"Rate per video: {result.per_video:.3f}"
    yield f"Rate per frame: {result.per_frame:.3f}"
    yield ""
    yield "Clips by their true label (rows) and the label that they got (columns):"
    width = max(map(len, result.labels))
    yield " " * (width + 4) + "".join(f"{column:>6}" for column in [*range(1, len(result.labels) + 1), "none"])
    for number, (label, row) in enumerate(zip(result.labels, result.confusion.tolist(), strict=True), start=1):
        yield f"{number:>3} {label:<{width}}" + "".join(f"{count or '.':>6}" for count in row)
