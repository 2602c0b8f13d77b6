"""`littletown play`: a game at the terminal, against bots or others at the keyboard."""

from typing import TYPE_CHECKING, Annotated

import typer

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import as_variant, set_up
from littletown.cli.bot_options import (
    BoardOption,
    MarketOption,
    PackOption,
    SecondsOption,
    VariantOption,
    split_list,
)
from littletown.cli.completion import complete_game
from littletown.cli.new import warn_of_stand_ins
from littletown.cli.session import is_file, load, run, with_referee
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import Setup

if TYPE_CHECKING:
    from littletown.services.referee import Referee

ALONE = "Player"
OPPONENT = "greedy"


def play(
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="GAME",
            help="A stored game to go on with. Without one, a new game is dealt.",
            autocompletion=complete_game,
        ),
    ] = None,
    players: Annotated[
        str | None,
        typer.Option(
            "--players",
            "--as",
            metavar="NAMES",
            help="Who sits at this keyboard. In a stored game, all but the bots by default.",
        ),
    ] = None,
    bots: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="The opponents: random, greedy (the default for one player), search, expert, "
            "or your own. In a stored game, NAME=BOT hands a seat to one.",
        ),
    ] = None,
    variant: VariantOption = None,
    board: BoardOption = None,
    market: MarketOption = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deal from this number. Whoever knows it knows the deal."),
    ] = None,
    pack: PackOption = None,
    seconds: SecondsOption = None,
    allow_code: Annotated[
        bool,
        typer.Option("--allow-code", help="Run the classes or programs that a stored game names."),
    ] = False,
    web: Annotated[bool, typer.Option("--web", help="Play in the browser instead.")] = False,
) -> None:
    """Play at the terminal. Every move is stored, so you can leave and come back."""
    from littletown.cli.interactive.sitting import sit
    from littletown.services.bots.bot import SECONDS
    from littletown.services.bots.lineup import remember_bots

    people = None if players is None else split_list(players, "--players")
    opponents = None if bots is None else split_list(bots, "--bots")
    if game is None:
        setup, values, seating = _new_table(people, opponents, variant, board, market, pack)
    elif any(option is not None for option in (variant, board, market, seed, pack)):
        raise typer.BadParameter("--variant, --board, --market, --seed and --pack deal a new game")
    elif is_file(game):
        raise InvalidInput(
            "not-stored", f"{quoted(game)} is a file: `littletown import` it, and play the id"
        )

    async def seat(referee: "Referee") -> tuple[Log, list[str], dict[str, str]]:
        if game is None:
            log, seated = await referee.create(setup, values, seed=seed), seating
            await remember_bots(referee.journal, log.id, seated)
            warn_of_stand_ins(values, setup.variant)
            here = [name for name in setup.players if name not in seated]
        else:
            log = await load(referee, game)
            here, seated = await _stored_table(referee, log, people, opponents, allow_code)
        return log, here, seated

    async def at_the_table(referee: "Referee") -> None:
        await sit(referee, *await seat(referee), seconds or SECONDS)

    if web:
        from littletown.cli.play_web import play_in_browser

        run(play_in_browser(game, seat, seconds or SECONDS))
    else:
        with_referee(at_the_table, lasting=True)


def _new_table(
    people: list[str] | None,
    opponents: list[str] | None,
    variant: str | None,
    board: str | None,
    market: str | None,
    pack: str | None,
) -> tuple[Setup, Pack, dict[str, str]]:
    """The set-up, its pack, and each bot under its player's name."""
    from littletown.services.bots import check_bot
    from littletown.services.bots.match import names_for
    from littletown.services.files.packs import load_pack

    people = people or [ALONE]
    opponents = opponents or ([OPPONENT] if len(people) == 1 else [])
    specs = [check_bot(text, allow_code=True) for text in opponents]
    chosen = as_variant(variant or "base")
    values = default_pack(chosen) if pack is None else load_pack(pack)
    setup = set_up(values, [*people, *names_for(specs, people)], chosen, board=board, market=market)
    return setup, values, dict(zip(setup.players[len(people) :], specs, strict=True))


async def _stored_table(
    referee: "Referee",
    log: Log,
    people: list[str] | None,
    opponents: list[str] | None,
    allow_code: bool,
) -> tuple[list[str], dict[str, str]]:
    """Who is at the keyboard, and the bots."""
    from littletown.services.bots import check_bot
    from littletown.services.bots.lineup import resume_lineup

    table, given = log.table, {}
    for text in opponents or ():
        name, equals, spec = text.partition("=")
        if not equals:
            example = f"{table.created.setup.players[-1]}={OPPONENT}"
            raise typer.BadParameter(f"name each bot's seat, as in {example}", param_hint="--bots")
        given[table.player_named(name)] = check_bot(spec, allow_code=True)
    here = [table.player_named(name) for name in people or ()]
    if both := [name for name in here if name in given]:
        raise typer.BadParameter(f"{both[0]} can't be both a bot and at the keyboard")
    return await resume_lineup(referee.journal, log.table, here, given, allow_code=allow_code)
