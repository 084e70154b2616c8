"""`dotsrs index` and `dotsrs remove`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from dotsrs._cli import console
from dotsrs._cli.shared import FAILED
from dotsrs.errors import ArgumentError


def index(
    data: Annotated[
        str,
        typer.Argument(metavar="DATA", help="A video, an image, a folder of them (subfolders are labels) or a CSV."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="INDEX", help="The index to make or to add to.")],
    filter: Annotated[
        Literal["motion", "background", "none"] | None,
        typer.Option(help="What counts as the object. Default: as the index has it, or motion."),
    ] = None,
    words: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Match by N visual words; 0 goes back to the full search.")
    ] = None,
) -> int:
    """Index clips and images for `search`. Those that the index has already, unchanged, are skipped."""
    from dotsrs.datasets import load_dataset
    from dotsrs.search.building import add_all, open_index

    examples = load_dataset(data, unlabelled=True)
    opened = open_index(output, filter, words)
    with console.progress("Indexing"):
        tally = add_all(opened, examples, output)
    console.say(f"{tally.done} done, {tally.skipped} skipped, {tally.failed} failed")
    return FAILED if tally.failed else 0


def remove(
    index: Annotated[Path, typer.Argument(metavar="INDEX")],
    clips: Annotated[list[str] | None, typer.Argument(metavar="[CLIP]...", help="Clips, or folders of them.")] = None,
    label: Annotated[list[str] | None, typer.Option(metavar="NAME", help="All clips with this label.")] = None,
    missing: Annotated[bool, typer.Option("--missing", help="All clips whose file is gone.")] = False,
) -> None:
    """Take clips out of an index. Their files are not touched."""
    if not (clips or label or missing):
        raise ArgumentError("name the clips to remove, or give --label or --missing")
    from dotsrs.search.building import remove_all

    removed = remove_all(index, clips or (), label or (), missing=missing)
    console.say(f"{removed} removed")
