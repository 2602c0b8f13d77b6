"""`littletown replay`: a game move by move."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from msgspec.structs import asdict

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.aggregate.views.view import view
from littletown.cli.moves import notations
from littletown.cli.session import AsOption, GameArgument, open_released, print_json, say
from littletown.events.records import Dealt, Moved
from littletown.projections.feed import Event, event


class Step(NamedTuple):
    """The deal or a move. `table` is what `show --at` has there, and `asides` came before it."""

    event: Event
    table: Table
    asides: list[str]


def replay(
    game: GameArgument,
    at: Annotated[int, typer.Option(metavar="N", help="Start after N moves.")] = 0,
    viewer: AsOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line for each move: the view after it.")
    ] = False,
    legal: Annotated[
        bool, typer.Option("--legal", help="With --json, add the moves there were to choose from.")
    ] = False,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write one page that replays the game with no server."),
    ] = None,
) -> None:
    """Tell each move in words. In a terminal, step back and forth with the arrow keys."""
    if legal and not as_json:
        raise typer.BadParameter("it goes with --json", param_hint="--legal")
    if html and (as_json or at):
        raise typer.BadParameter("it goes with neither --json nor --at", param_hint="--html")
    log, released = open_released(game)
    viewer = None if viewer is None else log.table.player_named(viewer)
    log.at(at)
    if html:
        from littletown.services.files.disk import write_whole
        from littletown.services.pages.replay_file import replay_html

        write_whole(html, replay_html(log, viewer, released=released).encode())
        return
    steps = list(_steps(log))
    if as_json:
        for before, step in zip(steps[at:], steps[at + 1 :], strict=False):
            line = asdict(view(step.table, viewer, released=released))
            line |= {"played": step.event.played, "by": step.event.by}
            print_json(line | {"legal": notations(before.table)} if legal else line)
    elif steps and _is_interactive():
        from littletown.cli.stepper import Slide, step_through

        slides = [
            Slide(view(step.table, viewer, released=released), [*step.asides, _told(step.event)])
            for step in steps
        ]
        step_through(slides, at)
    else:
        from littletown.cli.render import print_view

        for step in steps[at + 1 if at else 0 :]:
            for aside in step.asides:
                say(f"{'':6}{aside}")
            say(f"{step.event.move or '':>4}  {_told(step.event)}")
        say("")
        print_view(view(log.table, viewer, released=released))


def _steps(log: Log) -> Iterator[Step]:
    asides: list[str] = []
    for record, table in log.steps():
        told = event(record, table)
        if not isinstance(record.body, Dealt | Moved):
            asides.append(told.text)
            continue
        kept = log.table if table.moves == log.table.moves else table.copy()
        kept.game, kept.forked = log.id, log.table.forked
        yield Step(told, kept, asides)
        asides = []


def _told(told: Event) -> str:
    return f"{told.text}  [{told.played}]" if told.played else told.text


def _is_interactive() -> bool:
    at_a_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    return at_a_terminal and os.environ.get("TERM") not in ("dumb", "unknown")
