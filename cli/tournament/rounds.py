"""Opening a tournament, and getting its rounds played."""

import csv
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.progress import Progress
from littletown.cli.session import JsonOption, print_json, say, tell, with_referee
from littletown.cli.tournament.session import (
    LOCAL_URL,
    AllowCode,
    BaseUrl,
    Name,
    command_line,
    naming_the_flag,
    with_tournament,
)
from littletown.events.errors import Conflict
from littletown.events.goods import counted, listed

if TYPE_CHECKING:
    from littletown.aggregate.tournament.state import Tournament
    from littletown.events.tournament import Paired
    from littletown.services.referee import Referee
    from littletown.services.tournaments.director import Director
    from littletown.services.tournaments.links import SeatToken


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the tournament is called.")],
    entrants: Annotated[
        Path, typer.Option(metavar="FILE", help="A list of names: text, CSV, .xlsx or .ods.")
    ],
    format: Annotated[str, typer.Option(metavar="F", help="swiss, round-robin or knockout.")],
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="By default, as many as the format needs.")
    ] = None,
    table: Annotated[int, typer.Option(metavar="N", help="Players at a table: 2 to 4.")] = 2,
    variant: Annotated[str, typer.Option(metavar="V", help="base, standard or advanced.")] = "base",
    board: Annotated[str | None, typer.Option(metavar="B", help="By default, 1.")] = None,
    market: Annotated[
        str | None, typer.Option(metavar="M", help="random, starter, or a list of buildings.")
    ] = None,
    pack: Annotated[str | None, typer.Option(metavar="FILE", help="Your own values.")] = None,
    clock: Annotated[
        str | None, typer.Option(metavar="BANK+STEP", help="Each player's time, such as 10m+5s.")
    ] = None,
    check_in: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="How long a table waits for its players, such as 10m."),
    ] = None,
    mirrored: Annotated[
        bool, typer.Option("--mirrored", help="Each table plays its deal from every seat.")
    ] = False,
    cardboard: Annotated[
        bool, typer.Option("--cardboard", help="Make no games: you enter each result.")
    ] = False,
    allow_code: AllowCode = False,
    name_column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The column that has the names.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="E", help="The file's encoding, such as windows-1250.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The workbook's sheet that has the names.")
    ] = None,
) -> None:
    """Open a tournament, and print its id. The order of the entrants is their seeding."""
    from littletown.aggregate.packs.layers import default_pack
    from littletown.aggregate.position.setup import as_variant
    from littletown.cli.new import as_check_in, as_clock, warn_of_stand_ins
    from littletown.cli.tournament.entrants import entrants_in, tell_of_known_players
    from littletown.events.tournament import Entrant
    from littletown.projections.tournament_view import warnings
    from littletown.services.bots import check_bot
    from littletown.services.files.packs import load_pack
    from littletown.services.tournaments.director import Director
    from littletown.services.tournaments.entrants import matched_by_name
    from littletown.services.tournaments.terms import opening

    with naming_the_flag():
        allowed = partial(check_bot, allow_code=allow_code)
        read = entrants_in(entrants, allowed, name_column, encoding, sheet)
    field = [Entrant(each.name, each.bot) for each in read]
    values = load_pack(pack) if pack else default_pack(as_variant(variant))
    opened = opening(
        name,
        field,
        format,
        values,
        table=table,
        rounds=rounds,
        variant=variant,
        board=board,
        market=market,
        mirrored=mirrored,
        cardboard=cardboard,
        clock=as_clock(clock) if clock else None,
        check_in=as_check_in(check_in) if check_in else None,
    )
    refs = {each.name: each.ref for each in read if each.ref}

    async def open_it(referee: "Referee") -> tuple[list[str], "Tournament"]:
        people = [(each.name, each.ref) for each in read if not each.bot]
        known = await matched_by_name(referee.players, people)
        return known, await Director(referee).open(opened, values, refs)

    known, tournament = with_referee(open_it)
    say(tournament.id)
    tell_of_known_players(known)
    if not cardboard:
        warn_of_stand_ins(values, opened.terms.variant)
    for warning in warnings(tournament):
        tell(f"Warning: {warning}")
    bots = sum(bool(entrant.bot) for entrant in field)
    among = f", with {counted(bots, 'bot')}" if bots else ""
    length = f", for {counted(opened.terms.rounds, 'round')}" if opened.terms.rounds else ""
    step = "run" if bots == len(field) else "next"
    flags = ["--allow-code"] if allow_code and step == "run" else []
    tell(
        f"{tournament.name} has {len(field)} entrants, from {field[0].name} to {field[-1].name}"
        f"{among}{length}. "
        f"Go on with {command_line(step, tournament, *flags)}."
    )
    if bots < len(field):
        tell(f"{command_line('sheet', tournament)} prints one link each for the whole event.")


def next_(
    name: Name,
    tables: Annotated[
        list[str] | None,
        typer.Option(
            "--table", metavar="A,B", help="Pair by hand: one table, in turn order. Repeatable."
        ),
    ] = None,
    byes: Annotated[
        list[str] | None, typer.Option("--bye", metavar="PLAYER", help="Who sits out. Repeatable.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why it is paired by hand. It is public.")
    ] = None,
    url: BaseUrl = LOCAL_URL,
    as_json: JsonOption = False,
) -> None:
    """Pair the next round, and print its tables and a link to each player's game."""
    from littletown.aggregate.tournament.pairing import pair_round
    from littletown.services.tournaments.links import paired_round
    from littletown.services.tournaments.rulings import hand_pairing

    if (tables or byes or reason is not None) and not (tables and reason):
        raise typer.BadParameter("to pair by hand, give each --table and a --reason")
    named = [_names(table) for table in tables or ()]

    def pairing(now: "Tournament") -> "Paired":
        return hand_pairing(now, named, byes or (), reason) if reason else pair_round(now)

    async def pair(director: "Director", tournament: "Tournament") -> None:
        try:
            paired = await director.pair(tournament.id, pairing)
        except Conflict as error:
            if error.code == "round-unfinished":
                error.message += f". {_how_to_go_on(tournament)}"
            raise
        tokens = await director.issue_tokens(paired)
        if as_json:
            print_json(paired_round(paired, paired.round(), tokens, url))
        else:
            _print_round(paired, tokens, url)

    with_tournament(name, pair)


def run(
    name: Name,
    wait: Annotated[bool, typer.Option("--wait", help="Stay for tables with people.")] = False,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Tables at once; by default, the cores.")
    ] = None,
    seconds: Annotated[
        float, typer.Option(metavar="S", min=0.01, max=3600, help="For each move of a code bot.")
    ] = 10,
    allow_code: AllowCode = False,
    url: BaseUrl = LOCAL_URL,
) -> None:
    """Pair the rounds and play for the bots, on to the end. Run it again after any crash."""
    from littletown.cli.render.tournament import print_standings
    from littletown.projections.tournament_view import tournament_view
    from littletown.services.bots.bot import BotFault
    from littletown.services.tournaments.run import Run, bots_that_never_moved

    progress = Progress()

    async def show_progress(tournament: "Tournament") -> None:
        tables = tournament.rounds[-1].tables
        done = sum(table.settled for table in tables)
        progress(f"Round {tables[0].round}", done, len(tables))

    async def play(director: "Director", found: "Tournament") -> "Tournament":
        async def announce(tournament: "Tournament") -> None:
            progress.clear()
            round = tournament.rounds[-1]
            tell(f"Round {round.number}: {counted(len(round.tables), 'table')}.")
            if not all(player.bot for player in tournament.active):
                _print_round(tournament, await director.issue_tokens(tournament), url)
            await show_progress(tournament)

        playing = Run(director, found.id, allow_code, wait, jobs, seconds, announce, show_progress)
        if found.paused:
            tell(f"Round {len(found.rounds)} is paused.")
        if found.rounds:
            await show_progress(found)
        try:
            with naming_the_flag():
                return await playing.to_the_end()
        finally:
            progress.clear()

    tournament = with_tournament(name, play, lasting=wait)
    if waiting := tournament.open_tables:
        raise Conflict(
            "round-unfinished",
            f"round {len(tournament.rounds)} has {counted(len(waiting), 'table')} that bots can't "
            f"finish. Add --wait to stay for them. {_how_to_go_on(tournament)}",
        )
    view = tournament_view(tournament)
    print_standings(view)
    for row in view.standings:
        if row.faults:
            tell(f"Warning: the bot of {row.name} lost {counted(row.faults, 'turn')} to faults.")
    if silent := bots_that_never_moved(tournament):
        raise BotFault(
            "bot-never-moved",
            f"the bot of {listed(silent)} never made a move, and forfeited every table. "
            "Each game's log gives the cause",
        )


def _names(table: str) -> list[str]:
    """A name with a comma in it goes in double quotes."""
    return next(csv.reader([" ".join(table.splitlines())], skipinitialspace=True), [])


def _how_to_go_on(tournament: "Tournament") -> str:
    show = f"See the tables with {command_line('show', tournament)}"
    if tournament.terms.cardboard:
        return f"{show}, and enter results with {command_line('result', tournament, '…')}."
    if all(player.bot for player in tournament.active):
        return f"{show}. `run` plays them, and `correct` settles one whose game was aborted."
    links = command_line("links", tournament, "--all")
    return f"{show}. If the links were lost, {links} makes new ones."


def _print_round(tournament: "Tournament", tokens: list["SeatToken"], url: str) -> None:
    from littletown.cli.render.tournament import print_links, print_tables
    from littletown.projections.tournament_view import tournament_view
    from littletown.services.tournaments.link_sheet import page_url
    from littletown.services.tournaments.links import as_links

    print_tables(tournament_view(tournament))
    if tokens:
        say("")
        print_links(as_links(tokens, url))
        page = page_url(url, tournament.id)
        tell(f"Each link is one player's secret. Everyone can watch at {page}")
