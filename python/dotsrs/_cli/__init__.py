"""The `dotsrs` command. It parses, calls the library and prints; each command imports what it needs when it runs."""

import atexit
import gc
import os
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from dotsrs import __version__
from dotsrs._cli.demo import demo
from dotsrs._cli.evaluate import evaluate
from dotsrs._cli.index import index, remove
from dotsrs._cli.predict import predict
from dotsrs._cli.search import search
from dotsrs._cli.shared import with_shared_options
from dotsrs._cli.track import track
from dotsrs._cli.train import train

_COMMANDS: list[Callable[..., int | None]] = [
    demo,
    track,
    train,
    predict,
    evaluate,
    index,
    search,
    remove,
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dotsrs {__version__}")
        raise typer.Exit


def _dotsrs(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find, follow, cut out, name and search the moving things in video.

    Exit status: 0 done, 1 some input failed or was damaged, 2 wrong call.
    """


def make_app() -> typer.Typer:
    app = typer.Typer(
        callback=_dotsrs,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"]},
        rich_markup_mode=None,  # Rich's help takes longer to import than all the rest
        pretty_exceptions_enable=False,
    )
    for command in _COMMANDS:
        app.command()(with_shared_options(command))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    atexit.register(gc.freeze)  # spares a last search for garbage, a sixth of a short run
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # its idle threads would spin on cores that tracking needs
    make_app()(arguments, prog_name="dotsrs")
