"""`littletown tournament`: from a list of names to standings that anyone can check."""

from collections.abc import Callable

import typer

from littletown.cli.tournament import links, reports, rounds, rulings

app = typer.Typer(help="Run a tournament, for people or for bots.", no_args_is_help=True)


def _add(panel: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        name = command.__name__.rstrip("_").replace("_", "-")
        app.command(name, rich_help_panel=panel)(command)


_add("Rounds", rounds.new, rounds.next_, rounds.run, links.sheet, links.links)
_add("Results", reports.list_, reports.show, reports.standings, reports.export, links.receipts)
_add(
    "On the day",
    rulings.enter,
    rulings.rename,
    rulings.withdraw,
    rulings.no_show,
    rulings.result,
    rulings.correct,
    rulings.penalty,
    rulings.take_back,
    rulings.clock,
    rulings.stop,
)
