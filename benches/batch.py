"""How `dotsrs track` scales over many short clips: one thread, two threads, and two processes of one thread.

python benches/batch.py FOLDER_OF_VIDEOS [OPTION...]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3


def seconds(shares: list[list[Path]], threads: int, options: list[str]) -> float:
    """The wall time of a process for each share of the clips, all at once."""
    with tempfile.TemporaryDirectory() as output:
        call = [sys.executable, "-m", "dotsrs", "track", "-q", "-o", output, "--threads", str(threads), *options]
        start = time.perf_counter()
        processes = [subprocess.Popen([*call, *share], stdout=subprocess.DEVNULL) for share in shares]
        if any([process.wait() for process in processes]):  # noqa: C419 (wait for them all)
            sys.exit("a clip failed")
        return time.perf_counter() - start


if __name__ == "__main__":
    clips, options = sorted(Path(sys.argv[1]).iterdir()), sys.argv[2:]
    ways = {"1 thread": ([clips], 1), "2 threads": ([clips], 2), "2 processes": ([clips[::2], clips[1::2]], 1)}
    rounds = [[seconds(*way, options) for way in ways.values()] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, taken in zip(ways, best, strict=True):
        print(f"{name:12} {taken:6.2f} s  {best[0] / taken:.2f}x")
