"""How far the games that worker processes play have got: a bar, or a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from littletown.cli.session import tell

QUIET_SECONDS = 5
"""How often progress is told where there is no terminal to draw a bar on."""


@contextmanager
def showing_progress(unit: str) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to tell the stage, if there are several, and how many of how many."""
    from rich import progress

    from littletown.cli.render import terminal

    console, told = terminal(stderr=True), time.monotonic()
    # It has no thread of its own and leaves stderr alone, because the workers are forked under it.
    bar = progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=None)

    def show(stage: str, done: int, total: int) -> None:
        nonlocal told
        if time.monotonic() - told < (0.1 if console.is_terminal else QUIET_SECONDS):
            return
        told = time.monotonic()
        if not console.is_terminal:
            tell(f"{stage}{': ' if stage else ''}{done} of {total} {unit}")
            return
        if stage != bar.tasks[0].description:
            bar.reset(task, description=stage, completed=done, total=total)
        bar.update(task, completed=done, total=total, refresh=True)

    if console.is_terminal:
        with bar:
            yield show
    else:
        yield show
