"""The director's decisions. Each adds a record to the log, and none edits one."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import tell
from littletown.cli.tournament.session import AllowCode, Name, naming_the_flag, with_tournament
from littletown.events.errors import quoted

if TYPE_CHECKING:
    from littletown.aggregate.tournament.state import Tournament
    from littletown.services.store.tournaments import Decide
    from littletown.services.tournaments.director import Director

Player = Annotated[str, typer.Argument(metavar="PLAYER", help="An entrant's name.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It is public, and kept for good.")]
Scores = Annotated[
    list[str],
    typer.Argument(
        metavar="PLAYER=SCORE...",
        help="Places follow from the scores, unless each is given: Ann=31:2 Bob=28:1.",
    ),
]

_SCORE = re.compile(r"(.+)=\s*([+-]?[0-9]{1,9})\s*(?::\s*([0-9]{1,2})\s*)?,?")


def enter(
    name: Name,
    player: Player,
    bot: Annotated[str | None, typer.Option("--bot", help="The bot that plays for it.")] = None,
    allow_code: AllowCode = False,
) -> None:
    """Enter someone late, or take back a withdrawal. They play from the next round."""
    from littletown.services.bots import check_bot
    from littletown.services.tournaments.rulings import late_entry

    with naming_the_flag():
        checked = bot and check_bot(bot, allow_code=allow_code)
    _record(name, lambda tournament: late_entry(tournament, player, checked or None))


def withdraw(name: Name, player: Player, reason: Reason = "") -> None:
    """Take someone out of the coming rounds. They forfeit a table that is still open."""
    from littletown.services.tournaments.rulings import withdrawal

    _record(name, lambda tournament: withdrawal(tournament, player, reason))


def no_show(name: Name, player: Player) -> None:
    """Forfeit someone's table in this round. They stay in the tournament."""
    from littletown.services.tournaments import rulings

    _record(name, lambda tournament: rulings.no_show(tournament, player))


def result(name: Name, scores: Scores) -> None:
    """Enter the result of a table that was played on cardboard."""
    from littletown.services.tournaments.rulings import cardboard_result

    typed = _scores_and_places(scores)
    _record(name, lambda tournament: cardboard_result(tournament, *typed))


def correct(
    name: Name,
    scores: Scores,
    round: Annotated[int, typer.Option(metavar="N", help="The round that the table is in.")],
    reason: Reason,
    absent: Annotated[
        list[str] | None, typer.Option(metavar="PLAYER", help="Someone who did not play.")
    ] = None,
) -> None:
    """Replace a table's result, or give it one when its game can't."""
    from littletown.services.tournaments.rulings import correction

    typed = _scores_and_places(scores)
    _record(name, lambda tournament: correction(tournament, round, *typed, reason, absent or ()))


def penalty(
    name: Name,
    player: Player,
    points: Annotated[int, typer.Option(metavar="N", help="Below 0, it gives points back.")],
    reason: Reason,
) -> None:
    """Take points off. A win is worth 12."""
    from littletown.services.tournaments import rulings

    _record(name, lambda tournament: rulings.penalty(tournament, player, points, reason))


def clock(
    name: Name,
    clock: Annotated[str, typer.Argument(metavar="CLOCK", help="Such as 10m+5s, or `off`.")],
) -> None:
    """Set the clock of the rounds that are still to be paired."""
    from littletown.cli.new import as_clock
    from littletown.events.tournament import ClockSet

    chosen = None if clock.strip().lower() in ("off", "none") else as_clock(clock)
    _record(name, lambda _: ClockSet(chosen))


def stop(name: Name, reason: Reason) -> None:
    """End the tournament early, once the open tables have their results."""
    from littletown.services.tournaments.rulings import early_end

    _record(name, lambda _: early_end(reason))


def _record(name: str, decide: "Decide") -> None:
    from littletown.projections.tournament_view import in_words

    async def record(director: "Director", tournament: "Tournament") -> None:
        decided = await director.decide(tournament.id, decide)
        tell(f"Recorded: {in_words(decided.decisions[-1].body)}.")

    with_tournament(name, record)


def _scores_and_places(typed: list[str]) -> tuple[dict[str, int], dict[str, int]]:
    scores, places = {}, {}
    for text in typed:
        if not (match := _SCORE.fullmatch(text)):
            raise typer.BadParameter(f"{quoted(text)} should look like Ann=31")
        if match[1] in scores:
            raise typer.BadParameter(f"{quoted(match[1])} has two scores")
        scores[match[1]] = int(match[2])
        if match[3]:
            places[match[1]] = int(match[3])
    return scores, places
