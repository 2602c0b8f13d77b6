"""`littletown tournament`: from a list of names to standings that anyone can check."""

from collections.abc import Callable

import typer

from littletown.cli.tournament import on_the_day, reading, rounds

app = typer.Typer(help="Run a tournament, for people or for bots.", no_args_is_help=True)


def _add(panel: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        name = command.__name__.rstrip("_").replace("_", "-")
        app.command(name, rich_help_panel=panel)(command)


_add("Rounds", rounds.new, rounds.next_, rounds.run, rounds.links)
_add("Results", reading.list_, reading.show, reading.standings, reading.export)
_add(
    "On the day",
    on_the_day.enter,
    on_the_day.withdraw,
    on_the_day.no_show,
    on_the_day.result,
    on_the_day.correct,
    on_the_day.penalty,
    on_the_day.clock,
    on_the_day.stop,
)
