"""`dotsrs demo`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from dotsrs._cli import console
from dotsrs.errors import ArgumentError

_MARK = ".dotsrs-demo"
# "./" stands for the demo's folder.
_CALLS = (
    "evaluate ./things --report ./evaluation.html",
    "train ./things -o ./things.model",
    "predict ./things.model ./unknown.mp4",
    "index ./posters -o ./posters.index",
    "search ./posters.index ./poster.png --top 3 --report ./search.html",
    "track ./street.mp4 -o ./runs --masks --model ./things.model --format mot,coco,csv --report ./tracks.html",
)
_RESULTS = {
    "The overlay": "runs/street/overlay.mp4",
    "A frame of it": "picture.png",
    "The timeline": "tracks.html",
    "The evaluation": "evaluation.html",
    "The search": "search.html",
}


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where it all goes.")] = Path("dotsrs-demo"),
) -> int:
    """Render some footage and run every command on it."""
    from dotsrs._cli import main
    from dotsrs.demo import draw, render
    from dotsrs.storage import check_writable

    check_writable(output, folder=True)
    _claim(output)
    console.say(f"Rendering footage into {output}")
    with console.progress("Rendering"):
        render(output)
    folder = output.absolute() if str(output).startswith("-") else output
    for call in _CALLS:
        arguments = [str(folder / word) if word.startswith("./") else word for word in call.split()]
        console.say("")
        console.say(f"$ dotsrs {shlex.join(arguments)}")
        try:
            main(arguments)
        except SystemExit as ending:
            if ending.code:
                return int(ending.code)
    draw(output / "street.mp4", output / "things.model", output / "picture.png")
    console.say("")
    for what, name in _RESULTS.items():
        console.result(f"{what}: {output / name}")
    return 0


def _claim(folder: Path) -> None:
    """Overwrite only what an earlier demo made."""
    names = {word for call in _CALLS for word in call.split() if word.startswith("./")} | set(_RESULTS.values())
    taken = [folder / name for name in sorted(names) if os.path.lexists(folder / name)]
    if taken and not (folder / _MARK).exists():
        raise ArgumentError(f"{taken[0]}: it is in the way of the demo; choose another folder with -o")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
