"""How far long work has got: a bar on a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from littletown.cli.session import tell

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 5
"""How often a line of progress is printed when there is no terminal."""
_REDRAW_SECONDS = 0.1


class Progress:
    """Call it with the stage, if there are several, and how many of how many are done.

    Without a `unit`, nothing is printed when there is no terminal.
    """

    def __init__(self, unit: str = "") -> None:
        self._unit, self._told = unit, time.monotonic()
        self._drawn: tuple[str, int] | None = None
        self._bar = _new_bar() if sys.stderr.isatty() else None

    def __call__(self, stage: str, done: int, total: int) -> None:
        waited, step = time.monotonic() - self._told, (stage, 100 * done // max(total, 1))
        if self._bar and (step != self._drawn or waited >= _REDRAW_SECONDS):
            task = self._bar.tasks[0]
            if stage != task.description:
                self._bar.reset(task.id, description=stage, completed=done, total=total)
            self._bar.update(task.id, completed=done, total=total, refresh=True)
            self._bar.start()
            self._told, self._drawn = time.monotonic(), step
        elif not self._bar and self._unit and waited >= QUIET_SECONDS:
            tell(f"{stage}{': ' if stage else ''}{done} of {total} {self._unit}")
            self._told = time.monotonic()

    def clear(self) -> None:
        """Erases the bar to make room for other output. The next call draws the bar again."""
        if self._bar and self._drawn:
            self._bar.stop()
            self._drawn = None


@contextmanager
def showing_progress(unit: str = "") -> Iterator[Progress]:
    progress = Progress(unit)
    try:
        yield progress
    finally:
        progress.clear()


def _new_bar() -> "rich.progress.Progress | None":
    from rich import progress

    from littletown.cli.render import terminal

    console = terminal(stderr=True)
    if not console.is_interactive:
        return None
    # It has no thread of its own and leaves the streams alone, because workers are forked under it.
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
    bar.add_task("", total=None)
    return bar
