"""`littletown simulate`: games between bots, and who wins them."""

import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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
from littletown.cli.new import warn_of_stand_ins
from littletown.cli.progress import showing_progress
from littletown.cli.session import JsonOption, print_json, tell
from littletown.events.errors import InvalidInput
from littletown.events.goods import counted

if TYPE_CHECKING:
    from littletown.services.bots.match import MatchResult
    from littletown.services.bots.simulation import Simulation, WinRate

MOST_JOBS = 256


def simulate(
    games: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="How many.")] = 100,
    bots: Annotated[
        str,
        typer.Option(
            metavar="A,B",
            help="Two to four of random, greedy, search, expert, FILE.py:CLASS, MODULE:CLASS or "
            "exec:COMMAND. Seats rotate from game to game.",
        ),
    ] = "greedy,random",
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
    from littletown.services.bots import check_bot, simulation
    from littletown.services.bots.bot import SECONDS
    from littletown.services.bots.match import Plan, names_for
    from littletown.services.files.packs import load_pack
    from littletown.services.runtime.workers import cores

    specs = [check_bot(text, allow_code=True) for text in split_list(bots, "--bots")]
    if mirror and games % len(specs):
        raise typer.BadParameter(
            f"with --mirror and {len(specs)} bots it must be a multiple of {len(specs)}",
            param_hint="--games",
        )
    chosen = as_variant(variant or "base")
    values = default_pack(chosen) if pack is None else load_pack(pack)
    setup = set_up(values, names_for(specs), chosen, board=board, market=market, fixed_order=True)
    if out:
        _make_folder(out)
    warn_of_stand_ins(values, chosen)
    seed = secrets.randbits(48) if seed is None else seed
    plan = Plan(tuple(specs), setup, values, seed, mirror, out is not None, seconds or SECONDS)

    began = time.monotonic()
    with closing(simulation.simulate(plan, games, jobs or cores())) as outcomes:
        summary = simulation.summarise(plan, _with_progress(_saved(outcomes, out), games))
    took = time.monotonic() - began
    tell(f"Played {counted(games, 'game')} in {took:.1f} s" + (f", into {out}." if out else "."))
    if json:
        print_json(summary)
    else:
        _print_summary(summary)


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


def _print_summary(summary: "Simulation") -> None:
    from littletown.cli.render import terminal
    from littletown.cli.render.page import Line, Page

    def row(name: str, tally: "WinRate") -> list[Line]:
        low, high = tally.interval
        wins = f"{tally.wins:.2f}".rstrip("0").rstrip(".")
        texts = wins, f"{tally.win_rate:.1%}", f"{low:.1%} – {high:.1%}", f"{tally.mean_score:.1f}"
        return [[(text, "")] for text in (name, *texts)]

    page = Page(terminal())
    games = counted(summary.games, "mirrored game" if summary.mirror else "game")
    about = f"{summary.variant} variant, board {summary.board}, seed {summary.seed}"
    page.paragraph([(f"{games}, {summary.moves} moves", "bold"), (f" ({about})", "")])
    page.add()
    page.table(
        [
            [[(text, "bold")] for text in ("", "wins", "rate", "95% interval", "mean score")],
            *(row(bot.name, bot) for bot in summary.bots),
            [[]] * 5,
            *(row(f"seat {number}", seat) for number, seat in enumerate(summary.seats, 1)),
        ],
        right=(1, 2, 3, 4),
    )
    for bot in summary.bots:
        if bot.faults:
            page.add()
            lost = counted(sum(bot.faults.values()), "turn")
            page.paragraph([(f"{bot.name} lost {lost}, which the referee played:", "bold")])
            for reason, count in list(bot.faults.items())[:5]:
                page.paragraph([(f"{count} × {reason}", "")], indent=2, hang=2)
    page.print()
