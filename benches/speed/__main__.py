"""Time every feature beside its peer or its floor, and print a Markdown table: python -m benches.speed [GROUP...]

Run it on Linux, from the repository's root. Each call has a fresh process, whose start counts unless the row times
one step (loading, matching, grabCut, latency). A target is the least speed over the peer's, or else a limit.
`scale`, `embedding` (which downloads a network) and `million` run only when they are named.
"""

import argparse
import compileall
import subprocess
import sys
import sysconfig
from pathlib import Path

import dotsrs
from benches.speed.footage import CACHE, Footage
from benches.speed.groups import GROUPS, USUAL
from benches.speed.table import HEADER, ROOT, lines

# Comparisons that have a script of their own. What they print follows the table.
SCRIPTS = {"svm": "benches/recognition.py", "million": "benches/search.py"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS | SCRIPTS))
    parser.add_argument("--rounds", type=int, default=1, metavar="N", help="give the best of N rounds")
    parser.add_argument("--tiny", action="store_true", help="only see that each row runs; the figures mean nothing")
    options = parser.parse_args()
    names = options.groups or [*(group.__name__ for group in USUAL), "svm"]
    if unknown := set(names) - {*GROUPS, *SCRIPTS}:
        parser.error(f"there is no group {min(unknown)!r}")
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")

    CACHE.mkdir(parents=True, exist_ok=True)
    for folder in (Path(dotsrs.__file__).parent, ROOT / "benches", sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)  # some installers leave it undone
    groups = {name: list(GROUPS[name](Footage(options.tiny))) for name in names if name in GROUPS}
    failed = False
    print(HEADER)
    for name, rows in groups.items():
        try:
            print(f"| **{name}** |", *lines(rows, options.rounds), sep="\n", flush=True)
        except ChildProcessError as error:
            print(error, file=sys.stderr)
            failed = True
    for name in (name for name in names if name in SCRIPTS):
        print(f"\n{name}:", flush=True)
        failed |= subprocess.run([sys.executable, SCRIPTS[name], name], cwd=ROOT).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
