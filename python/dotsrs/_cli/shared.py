"""The options that every command takes, and the way that every command ends."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Annotated, Any

import typer

from dotsrs._cli import console
from dotsrs.errors import ArgumentError, DotsrsError, describe

FAILED = 1
WRONG_CALL = 2


def with_shared_options(command: Callable[..., int | None]) -> Callable[..., None]:
    """Make a command of a function that returns its exit status, or nothing when all went well."""

    @wraps(command, assigned=("__name__", "__doc__"))
    def run(
        *,
        threads: Annotated[
            int | None, typer.Option(min=1, max=1024, metavar="N", help="Use at most N threads, not every core.")
        ] = None,
        scheduler: Annotated[
            str | None, typer.Option(metavar="ADDRESS", help="Do the work on each clip on this Dask cluster.")
        ] = None,
        quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show only results and faults.")] = False,
        verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Say more of what is done.")] = False,
        **own: Any,
    ) -> None:
        from dotsrs import parallel

        try:
            with ExitStack() as settings:
                settings.enter_context(console.messages(quiet=quiet, verbose=verbose))
                if threads:
                    settings.enter_context(parallel.limit_threads(threads))
                if scheduler:
                    settings.enter_context(parallel.use_scheduler(scheduler))
                status = command(**own)
        except BrokenPipeError:
            raise  # Typer ends quietly, as `| head` expects
        except (DotsrsError, OSError) as error:
            console.complain(describe(error))
            status = WRONG_CALL if isinstance(error, ArgumentError) else FAILED
        raise typer.Exit(status or 0)

    shared = list(inspect.signature(run, follow_wrapped=False).parameters.values())[:-1]
    signature = inspect.Signature([*inspect.signature(command).parameters.values(), *shared])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    return run
