"""Writing all of a clip's files in one pass over its frames."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from dotsrs import parallel
from dotsrs.errors import DamagedVideoError
from dotsrs.export import WRITERS
from dotsrs.export.summary import NAME, Summary, Tally
from dotsrs.export.writer import Footage
from dotsrs.frames import Frame
from dotsrs.storage import replacing

MOST_WAITING_FRAMES = 3


def write_result(
    frames: Iterable[Frame], footage: Footage, folder: Path, outputs: Iterable[str], about: Mapping[str, object]
) -> Summary:
    """Write the named `outputs` into a folder, and summary.json last, which starts with `about`.

    The files of a damaged video, and of a live source that is interrupted, are finished but marked incomplete.
    """
    with ExitStack() as resources:
        writers = [WRITERS[name](folder, footage, resources) for name in outputs]
        tally = Tally()

        def write(frame: Frame) -> None:
            for writer in writers:
                writer.write(frame)
            tally.add(frame)

        fault: BaseException | None = None
        # Ctrl-C, the usual end of a live source, reaches only the main thread, so it cannot cut a write in two.
        aside = footage.live or (parallel.thread_count() > 1 and any(writer.NEEDS_PICTURES for writer in writers))
        try:
            with _on_a_thread(write) if aside else nullcontext(write) as deliver:
                for frame in frames:
                    deliver(frame)
        except DamagedVideoError as damage:
            fault = damage
        except (KeyboardInterrupt, CancelledError) as interruption:
            if not footage.live:
                raise
            fault = interruption
        error = None if fault is None else str(fault) or "interrupted"
        width, height = footage.size
        summary = {**about, "width": width, "height": height, "complete": fault is None, "error": error}
        summary |= tally.summary()
        for writer in writers:
            writer.finish(summary)
    # Any folder but a live source's is a draft, which nobody reads yet.
    with replacing(folder / NAME) if footage.live else nullcontext(folder / NAME) as path:
        path.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    if fault is not None and not isinstance(fault, DamagedVideoError):
        raise fault
    return summary


@contextmanager
def _on_a_thread(write: Callable[[Frame], None]) -> Iterator[Callable[[Frame], None]]:
    waiting: deque[Future[None]] = deque()

    def deliver(frame: Frame) -> None:
        waiting.append(thread.submit(write, frame))
        if len(waiting) > MOST_WAITING_FRAMES:
            waiting.popleft().result()

    with ThreadPoolExecutor(1, "dotsrs-writer") as thread:
        try:
            yield deliver
        finally:
            for written in waiting:
                written.result()
