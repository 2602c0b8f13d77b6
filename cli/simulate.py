"""`littletown simulate`: games between bots, and who wins them."""

import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from math import factorial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from littletown.aggregate.packs.layers import default_pack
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
from littletown.cli.new import StandInWarnings, warn_of_stand_ins
from littletown.cli.progress import showing_progress
from littletown.cli.session import AtOption, JsonOption, is_file, open_released, print_json, tell
from littletown.events.errors import Forbidden, InvalidInput
from littletown.events.goods import counted

if TYPE_CHECKING:
    from littletown.services.bots.match import MatchResult, Start

MOST_JOBS = 256


def simulate(
    games: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="How many.")] = 100,
    bots: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Two to four of random, greedy, search, expert, FILE.py:CLASS, MODULE:CLASS or "
            "exec:COMMAND. Seats rotate from game to game. By default greedy,random, or with "
            "--from greedy in every seat.",
        ),
    ] = None,
    parent: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="GAME",
            help="Play every game on from a position of this one: an id, a log or a scoresheet.",
            autocompletion=complete_game,
        ),
    ] = None,
    at: AtOption = None,
    vary: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=1000, help="Place the first N workers by lot, on good cells."
        ),
    ] = 0,
    variant: VariantOption = None,
    board: BoardOption = None,
    market: MarketOption = None,
    pack: PackOption = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same games.")
    ] = None,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="Play each deal once with each bot in each seat.")
    ] = False,
    all_orders: Annotated[
        bool, typer.Option("--all-orders", help="Also change who follows whom at the table.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each game's log into this folder.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MOST_JOBS, help="Processes. One for each core."),
    ] = None,
    seconds: SecondsOption = None,
    json: JsonOption = False,
) -> None:
    """Play games between bots in memory, and print their win rates."""
    from littletown.cli.render.simulation import print_simulation
    from littletown.services.bots import check_bot, simulation
    from littletown.services.bots.bot import SECONDS
    from littletown.services.bots.match import Plan, names_for
    from littletown.services.files.packs import load_pack
    from littletown.services.runtime.workers import cores

    if parent is None and at is not None:
        raise typer.BadParameter("it needs --from GAME", param_hint="--at")
    if parent is not None and (variant, board, market, pack) != (None,) * 4:
        raise typer.BadParameter(
            "that game sets the variant, board, market and pack", param_hint="--from"
        )
    rotating = parent is None or mirror
    if all_orders and not rotating:
        raise typer.BadParameter("with --from it needs --mirror", param_hint="--all-orders")
    usual = "greedy,random" if parent is None else "greedy"
    texts = split_list(usual if bots is None else bots, "--bots")
    specs = [check_bot(text, allow_code=True) for text in texts]
    if start := None if parent is None else _start(parent, at, for_logs=out is not None):
        values, setup = start.log.pack, start.log.table.created.setup
        specs = _in_every_seat(specs, len(setup.players))
        setup = replace(setup, players=tuple(names_for(specs)))
    else:
        chosen = as_variant(variant or "base")
        values = default_pack(chosen) if pack is None else load_pack(pack)
        names = names_for(specs)
        setup = set_up(values, names, chosen, board=board, market=market, fixed_order=True)
    if mirror and games % len(specs):
        raise typer.BadParameter(
            f"with --mirror and {len(specs)} bots it must be a multiple of {len(specs)}",
            param_hint="--games",
        )
    if out:
        _make_folder(out)
    if start:
        StandInWarnings().warn(start.log)
    else:
        warn_of_stand_ins(values, setup.variant)
    if rotating and not all_orders and len(specs) > 2 and len(set(specs)) > 1:
        tell(
            "Note: each bot always follows the same one, and a seat after a weak bot wins more "
            "often. Add --all-orders for a fair comparison."
        )
    if all_orders and games % (orders := factorial(len(specs))):
        tell(f"Note: every order comes up equally often only if --games is a multiple of {orders}.")
    seed = secrets.randbits(48) if seed is None else seed
    logs, seconds = out is not None, seconds or SECONDS
    plan = Plan(tuple(specs), setup, values, seed, mirror, logs, seconds, vary, start, all_orders)

    began = time.monotonic()
    with closing(simulation.simulate(plan, games, jobs or cores())) as outcomes:
        summary = simulation.summarise(plan, _with_progress(_saved(outcomes, out), games))
    took = time.monotonic() - began
    tell(f"Played {counted(games, 'game')} in {took:.1f} s" + (f", into {out}." if out else "."))
    if json:
        print_json(summary)
    else:
        print_simulation(summary)


def _start(game: str, at: int | None, *, for_logs: bool) -> "Start":
    from littletown.services.audit.batch import audited_log
    from littletown.services.bots.match import Start
    from littletown.services.files.exports import write_export
    from littletown.services.files.games import only_game

    if is_file(game):
        log = audited_log(only_game(game), unsealed_ok=True)
    else:
        log, released = open_released(game)
        if for_logs and not released:
            raise Forbidden(
                "still-secret",
                "--out would write this game's deal, which is secret until it, and every game "
                "that shares it, has ended",
            )
    start = Start(write_export(log), log.table.moves if at is None else at)
    state = start.state
    if state.phase == "over":
        cause = f"the game is over at move {start.at}; give an earlier --at"
        raise InvalidInput("bad-position", cause)
    if at is None and log.table.state:
        for seat in log.table.state.withdrawn[len(state.withdrawn) :]:
            name = state.players[seat].name
            tell(f"Note: {name} resigned after move {start.at}, and plays on in these games.")
    return start


def _in_every_seat(specs: list[str], seats: int) -> list[str]:
    if len(specs) not in (1, seats):
        raise typer.BadParameter(
            f"this game has {seats} players: name a bot for each in turn order, or one for all",
            param_hint="--bots",
        )
    return specs * (seats // len(specs))


def _make_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InvalidInput("unwritable", f"can't write into {out}: {cause}") from None


def _saved(outcomes: Iterable["MatchResult"], out: Path | None) -> Iterator["MatchResult"]:
    from littletown.services.files.disk import write_whole

    for outcome in outcomes:
        if out and outcome.export:
            write_whole(out / f"{outcome.game}.jsonl", outcome.export)
        yield outcome


def _with_progress(outcomes: Iterable["MatchResult"], games: int) -> Iterator["MatchResult"]:
    with showing_progress("games") as show:
        for done, outcome in enumerate(outcomes, 1):
            yield outcome
            show("", done, games)
