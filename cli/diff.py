"""`littletown diff`."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import GameArgument, JsonOption, open_game, print_json

if TYPE_CHECKING:
    from littletown.cli.render.page import Line, Page
    from littletown.projections.difference import Difference, Finish, Side
    from littletown.projections.feed import Event

_SHOWN_MOVES = 20


def diff(
    a: GameArgument,
    b: GameArgument,
    every: Annotated[
        bool, typer.Option("--all", help=f"List every move, not just the first {_SHOWN_MOVES}.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Show where two games part, the moves on each side, and what came of it."""
    from littletown.cli.render.page import Page, terminal
    from littletown.projections.difference import difference

    found = difference(open_game(a), open_game(b))
    if json:
        print_json(found)
        return
    page = Page(terminal())
    for letter, side in (("A", found.a), ("B", found.b)):
        page.paragraph([(f"{letter}  ", "bold"), (_summary(side), "")], hang=3)
    page.add()
    page.paragraph([(_parting(found), "")])
    if not found.same_play:
        _add_moves(page, found, every)
        _add_outcome(page, found)
    page.print()


def _summary(side: "Side") -> str:
    from littletown.events.goods import counted, listed

    winners = listed(player.name for player in side.players if player.place == 1)
    if not side.sealed:
        status = "unfinished"
    else:
        status = f"won by {winners}" if side.aborted is None else "aborted"
    return f"{side.game}, {counted(side.moves, 'move')}, {status}"


def _parting(found: "Difference") -> str:
    from littletown.events.goods import listed

    if found.identical:
        return "The logs are identical."
    if found.same_play:
        return (
            "The games have the same start and the same moves. From record "
            f"{found.shared_records} on, the logs differ in other things, such as ids or times."
        )
    start = f"They start differently: in their {listed(found.setup)}. " if found.setup else ""
    if not (found.a.after or found.b.after):
        return f"{start}Their moves are the same."
    if not (found.a.after and found.b.after):
        short, long = ("B", "A") if found.a.after else ("A", "B")
        return f"{start}{short} stops after move {found.at}, and {long} goes on."
    one, other = found.a.after[0], found.b.after[0]
    if one.played and (one.by, one.played) == (other.by, other.played):
        return (
            f"They part after move {found.at}: the same move has other effects in each. "
            "Run `littletown verify` on both."
        )
    return f"{start}They part after move {found.at}." if found.at else f"{start}They share no move."


def _add_moves(page: "Page", found: "Difference", every: bool) -> None:
    pairs = list(zip_longest(found.a.after, found.b.after))
    if not pairs:
        return
    page.heading([("Moves", "bold")])
    rows: list[list[Line]] = [[[], [("A", "bold")], [], [("B", "bold")]]]
    rows += [
        [*_step(one), *_step(other)] for one, other in pairs[: None if every else _SHOWN_MOVES]
    ]
    page.table(rows, right=(0, 2))
    if (more := len(pairs) - len(rows) + 1) > 0:
        page.paragraph([(f"and {more} more; --all lists them", "dim")], indent=2)


def _step(event: "Event | None") -> "list[Line]":
    if event is None:
        return [[], []]
    if event.played is None:
        return [[], [(event.text, "")]]
    return [[(str(event.move), "dim")], [(f"{event.by}: {event.played}", "")]]


def _add_outcome(page: "Page", found: "Difference") -> None:
    a, b = ({player.name: player for player in side.players} for side in (found.a, found.b))
    if not (a or b):
        return
    page.heading([("Finish" if found.a.sealed and found.b.sealed else "Scores so far", "bold")])
    rows: list[list[Line]] = [[[(text, "bold")] for text in ("", "A", "B", "B-A", "from")]]
    for name in a | b:
        one, other = a.get(name), b.get(name)
        change, causes = _change(one, other) if one and other else ("", "")
        rows.append([[(text, "")] for text in (name, _score(one), _score(other), change, causes)])
    page.table(rows, right=(1, 2, 3))


def _score(player: "Finish | None") -> str:
    if player is None:
        return ""
    return f"{player.score} (place {player.place})" if player.place else str(player.score)


def _change(one: "Finish", other: "Finish") -> tuple[str, str]:
    from littletown.aggregate.views.scores import SOURCES

    causes = [
        f"{words} {change:+}"
        for source, words in SOURCES.items()
        if (change := other.points.get(source, 0) - one.points.get(source, 0))
    ]
    return f"{other.score - one.score:+}", ", ".join(causes)
