"""Timing calls, and the table's lines."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benches.speed.calls import peak_megabytes
from benches.speed.footage import frames_in

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = "{scratch}"
"""In an argument, a folder that is empty at the start of each round of a group."""
WATCH_SECONDS = 0.25
"""How often the memory of worker processes is read."""
HEADER = "| row | s | frames/s | MB | peer | s | frames/s | MB | speed over the peer's | target | notes |"
HEADER += "\n" + "|---" * 11 + "|"


@dataclass(frozen=True)
class Call:
    """A function of `calls`, with its arguments as JSON. Rows that share a call share its measurement."""

    name: str
    function: str
    arguments: str
    frames: int

    @classmethod
    def of(cls, name: str, function: Callable, *arguments: object, on: Sequence[Path] = ()) -> "Call":
        """`on` are the clips whose frames it goes through."""
        return cls(name, function.__name__, json.dumps(arguments, default=str), sum(map(frames_in, on)))


@dataclass(frozen=True)
class Row:
    ours: Call
    peer: Call | None = None
    target: str = ""


@dataclass(frozen=True)
class Figures:
    seconds: float
    frames: int
    megabytes: float
    note: str = ""

    def cells(self) -> list[str]:
        rate = f"{self.frames / self.seconds:.1f}" if self.frames else ""
        return [f"{self.seconds:.3g}", rate, f"{self.megabytes:.0f}"]


def lines(rows: list[Row], rounds: int) -> Iterator[str]:
    """Run the rows' calls in turns, and give each row with the best of its rounds. A failed call raises."""
    runs: dict[Call, list[Figures]] = {call: [] for row in rows for call in (row.ours, row.peer) if call}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            for call, figures in runs.items():
                figures.append(measure(call, scratch))
    best = {call: min(figures, key=lambda run: run.seconds) for call, figures in runs.items()}
    for row in rows:
        ours, beside, notes = best[row.ours], [""] * 5, [best[row.ours].note]
        if row.peer:
            peer = best[row.peer]
            ratio = peer.seconds / ours.seconds * (ours.frames / peer.frames if ours.frames and peer.frames else 1)
            beside = [row.peer.name, *peer.cells(), f"{ratio:.3g}"]
            notes.append(peer.note and f"peer: {peer.note}")
        yield (
            "| "
            + " | ".join([row.ours.name, *ours.cells(), *beside, row.target, "; ".join(filter(None, notes))])
            + " |"
        )


def measure(call: Call, scratch: str) -> Figures:
    line = [sys.executable, "-m", "benches.speed.calls", call.function, call.arguments.replace(SCRATCH, scratch)]
    began = time.perf_counter()
    workers: dict[str, float] = {}
    with subprocess.Popen(line, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while process.returncode is None:
            workers |= _peaks_of_children(process.pid)
            with suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=WATCH_SECONDS)
    whole = {"seconds": time.perf_counter() - began, "frames": call.frames}
    if process.returncode:
        raise ChildProcessError(f"{call.name} failed:\n{errors}")
    figures = whole | json.loads(output.splitlines()[-1])
    return Figures(**figures | {"megabytes": figures["megabytes"] + sum(workers.values())})


def _peaks_of_children(process: int) -> dict[str, float]:
    with suppress(OSError, IndexError):  # one has just ended
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        return {child: peak_megabytes(child) for child in children}
    return {}
