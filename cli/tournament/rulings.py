"""The director's decisions. Each adds a record to the log, and none edits one."""

import re
import sys
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import tell
from littletown.cli.tournament.session import (
    AllowCode,
    Name,
    Player,
    load,
    naming_the_flag,
    with_tournament,
)
from littletown.events.errors import quoted
from littletown.events.goods import counted

if TYPE_CHECKING:
    from littletown.aggregate.tournament.state import Tournament
    from littletown.services.store.tournaments import Decide
    from littletown.services.tournaments.director import Director

Yes = Annotated[bool, typer.Option("--yes", help="Don't ask, even if moves were made.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It is public, and kept for good.")]
Scores = Annotated[
    list[str],
    typer.Argument(
        metavar="PLAYER=SCORE",
        help="Places follow from the scores, unless each is given: Ann=31:2 Bob=28:1.",
    ),
]

_SCORE = re.compile(r"(.+)=\s*([+-]?[0-9]{1,9})\s*(?::\s*([0-9]{1,2})\s*)?,?")


def enter(
    name: Name,
    player: Player,
    bot: Annotated[
        str | None, typer.Option("--bot", metavar="BOT", help="The bot that plays for it.")
    ] = None,
    ref: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The player's id in your own system.")
    ] = None,
    allow_code: AllowCode = False,
) -> None:
    """Enter someone late, or take back a withdrawal. They play from the next round."""
    from littletown.cli.tournament.entrants import tell_of_known_players
    from littletown.events.text import check_name
    from littletown.events.tournament import Entrant
    from littletown.services.bots import check_bot
    from littletown.services.tournaments.entrants import matched_by_name

    with naming_the_flag():
        checked = bot and check_bot(bot, allow_code=allow_code)
    entrant = Entrant(check_name(player), checked or None)

    async def add(director: "Director", id: str) -> "Tournament":
        is_new = not (entrant.bot or (await director.logs.load(id)).find(entrant.name))
        people = [(entrant.name, ref or None)] if is_new else []
        known = await matched_by_name(director.referee.players, people)
        tournament = await director.enter(id, entrant, ref)
        tell_of_known_players([each for each in known if tournament.player(each).player])
        return tournament

    _report(name, add)


def rename(
    name: Name,
    player: Player,
    to: Annotated[str, typer.Argument(metavar="NEW_NAME", help="The corrected name.")],
) -> None:
    """Correct an entrant's name, on the whole server. For a substitute, `withdraw` and `enter`."""
    entrant = _report(name, lambda director, id: director.rename(id, player, to)).find(to)
    if entrant and entrant.player:
        tell(
            f"{entrant.name} is still the same player, with the same link and all their other "
            "games, and the name changes on the whole server. If this is a substitute, rename "
            "them back, then `withdraw` them and `enter` the substitute."
        )


def take_back(name: Name, reason: Reason) -> None:
    """Take back the latest pairing, if nobody has moved and no result is in."""
    _report(name, lambda director, id: director.take_back(id, reason))


def withdraw(name: Name, player: Player, reason: Reason = "", yes: Yes = False) -> None:
    """Take someone out of the coming rounds. They forfeit a table that is still open."""
    from littletown.services.tournaments.rulings import withdrawal

    before = load(name)
    over, final = before.finished, before.ranks_are_final or before.pairing == 1
    if not yes:
        if over and not final and _can_ask():
            question = f"{before.name} has finished, and this can change who won. Go on?"
            typer.confirm(question, abort=True, err=True)
        _confirm_if_begun(name, [player])
    _record(name, lambda tournament: withdrawal(tournament, player, reason))
    if over:
        effect = "The ranks stay as they are" if final else "This can change who won"
        tell(f"Warning: {before.name} had already finished. {effect}.")


def no_show(name: Name, player: Player, yes: Yes = False) -> None:
    """Forfeit someone's table in this round. They stay in the tournament."""
    from littletown.services.tournaments import rulings

    if not yes:
        _confirm_if_begun(name, [player])
    _record(name, lambda tournament: rulings.no_show(tournament, player))


def result(name: Name, scores: Scores, yes: Yes = False) -> None:
    """Enter the result of a table that was played on cardboard."""
    from littletown.services.tournaments.rulings import cardboard_result

    typed = _scores_and_places(scores)
    if not yes:
        _confirm_if_begun(name, typed[0])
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
    clock: Annotated[
        str, typer.Argument(metavar="CLOCK", help="Such as 10m+5s, or `off`, `pause` or `resume`.")
    ],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it is paused.")] = "",
) -> None:
    """Set the clock of the rounds that are still to be paired, or pause or resume this round."""
    from littletown.cli.new import as_clock
    from littletown.events.tournament import ClockSet
    from littletown.services.tournaments import rulings

    word = clock.strip().lower()
    if word == "pause":
        _record(name, lambda tournament: rulings.pause(tournament, reason))
    elif reason:
        raise typer.BadParameter("only `pause` takes a --reason")
    elif word == "resume":
        _record(name, rulings.resumption)
    else:
        chosen = None if word in ("off", "none") else as_clock(clock)
        _record(name, lambda _: ClockSet(chosen))


def stop(name: Name, reason: Reason) -> None:
    """End the tournament early, once the open tables have their results."""
    from littletown.services.tournaments.rulings import early_end

    _record(name, lambda _: early_end(reason))


def _can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def _confirm_if_begun(name: str, players: Iterable[str]) -> None:
    """Asks a person before a ruling undoes these players' moves. A script is never asked."""
    if not _can_ask():
        return

    async def movers(director: "Director", tournament: "Tournament") -> list[str]:
        names = {tournament.player(player).name for player in players}
        seats = (s for game in (await director.live(tournament.id)).values() for s in game.players)
        moved = (seat for seat in seats if seat.name in names and seat.moves)
        return [f"{seat.name} has made {counted(seat.moves, 'move')} online." for seat in moved]

    if found := with_tournament(name, movers):
        typer.confirm(f"{' '.join(found)} End their game for good?", abort=True, err=True)


def _record(name: str, decide: "Decide") -> None:
    _report(name, lambda director, id: director.decide(id, decide))


def _report(name: str, rule: Callable[["Director", str], Awaitable["Tournament"]]) -> "Tournament":
    from littletown.projections.rulings import ruling

    async def record(director: "Director", tournament: "Tournament") -> "Tournament":
        decided = await rule(director, tournament.id)
        tell(f"Recorded: {ruling(decided, decided.decisions[-1]).text}.")
        return decided

    return with_tournament(name, record)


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
