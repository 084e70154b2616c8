"""`dotsrs search`."""

import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dotsrs._cli import console
from dotsrs._cli.shared import FAILED
from dotsrs.errors import DotsrsError

if TYPE_CHECKING:
    from dotsrs.search import Answer


def search(
    index: Annotated[Path, typer.Argument(metavar="INDEX", help="Made by `dotsrs index`.")],
    queries: Annotated[list[str], typer.Argument(metavar="QUERY...", help="Images, videos or folders of videos.")],
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Give at most N clips for each query.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each query.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Draw each hit's matches.")] = None,
    ratio: Annotated[
        float, typer.Option(metavar="R", help="Keep a match only if it is nearer than R times any other object's.")
    ] = 1.0,
    constellation: Annotated[bool, typer.Option(help="Keep only matches that agree on an affine map.")] = True,
) -> int:
    """Name the object that each query shows, and find the clips and moments in which it appears."""
    from dotsrs.parallel import map_clips
    from dotsrs.reports.page import check_page_path
    from dotsrs.search import Index, describe
    from dotsrs.search.building import remark_on_query
    from dotsrs.search.matching import Refinements
    from dotsrs.video import find_clips, source_name

    Refinements(ratio, constellation)  # a wrong call is refused before any work
    if report:
        check_page_path(report)
    loaded, sources = Index.load(index), [clip.source for clip in find_clips(queries)]
    answers, failed = [], 0
    with console.progress("Searching"), closing(map_clips(partial(describe, filter=loaded.filter), sources)) as clips:
        for name, query in zip(map(source_name, sources), clips, strict=True):
            fault = str(query) if isinstance(query, DotsrsError) else query.damage
            if fault:
                console.complain(fault)
                failed += 1
            answer = None
            if not isinstance(query, DotsrsError):
                remark_on_query(query)
                answer = loaded.search(query, top, ratio=ratio, constellation=constellation)
            for line in [_json(name, answer, fault)] if as_json else _lines(name, answer):
                console.result(line, go_on=report is not None)
            if report and answer:
                answers.append(answer)
    if report:
        from dotsrs.search.report import write_report

        write_report(report, answers)
        console.say(f"The report is {report}")
    if len(sources) > 1:
        console.say(f"{len(sources) - failed} done, 0 skipped, {failed} failed")
    return FAILED if failed else 0


def _json(name: str, answer: "Answer | None", fault: str | None) -> str:
    found = answer.as_dict() if answer else {"label": None, "results": []}
    return json.dumps({"query": name} | found | ({"error": fault} if fault else {}))


def _lines(name: str, answer: "Answer | None") -> Iterator[str]:
    from dotsrs.reports.page import clock

    if answer is None:
        return
    verdict = answer.label or ("(no label)" if answer.results else "(nothing matches)")
    yield f"{name}: {verdict} (query used whole)" if answer.whole else f"{name}: {verdict}"
    for hit in answer.results:
        track = f"track {hit.track}, " if hit.track else ""
        place = "whole picture" if hit.whole else f"{track}box {list(hit.box)}"
        yield f"  {hit.score:.3f}  {hit.label or '-'}  {hit.video}  at {clock(hit.time)}, {place}"
