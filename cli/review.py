"""`littletown review`: where a game was lost."""

import shlex
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

from littletown.cli.completion import complete_game
from littletown.cli.progress import showing_progress
from littletown.cli.session import (
    JsonOption,
    given_flags,
    open_released,
    print_json,
    say,
    tell,
)
from littletown.cli.simulate import MOST_JOBS
from littletown.events.errors import LittleTownError
from littletown.services.files.disk import is_file_or_folder, naming

if TYPE_CHECKING:
    from littletown.aggregate.game.log import Log
    from littletown.services.analysis.review import Review
    from littletown.services.files.games import FoundGame


def review(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME",
            help="A game's id or the start of one, or a file, folder or archive of games.",
            autocompletion=complete_game,
        ),
    ],
    player: Annotated[
        str | None,
        typer.Option("--as", metavar="NAME", help="Only this player. An unfinished game needs it."),
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=0, max=100, help="How many costly turns to show.")
    ] = 3,
    playouts: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=2,
            max=10_000,
            help="For each chance. Four times as many halve the noise.",
        ),
    ] = 32,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed, the same review.")] = 0,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MOST_JOBS, help="Processes. One for each core."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Chart each player's chances, and find the turns that cost most."""
    from littletown.cli.new import StandInWarnings
    from littletown.services.analysis import review as reviews
    from littletown.services.audit.batch import audited_log
    from littletown.services.files.walk import find_games
    from littletown.services.runtime.workers import cores

    warnings = StandInWarnings()

    def reviewed(log: "Log", released: bool) -> "Review":
        with showing_progress("playouts") as progress:
            found = reviews.review(
                log,
                released=released,
                player=player,
                playouts=playouts,
                top=top,
                seed=seed,
                jobs=jobs or cores(),
                progress=progress,
            )
        warnings.warn(log)
        return found

    if not is_file_or_folder(game):
        found = reviewed(*open_released(game))
        print_json(found) if as_json else _print(found, None)
        return
    games = find_games(game)
    first, refused = list(islice(games, 2)), 0
    if len(first) == 1:
        log = audited_log(first[0])
        found = reviewed(log, log.table.status == "finished")
        print_json(found) if as_json else _print(found, first[0])
        return
    for each in chain(first, games):
        try:
            log = audited_log(each)
            with naming(each.name):
                found = reviewed(log, log.table.status == "finished")
        except LittleTownError as error:
            tell(f"littletown: {error}")
            refused += 1
            continue
        if as_json:
            print_json({"source": each.name.encode(errors="replace").decode(), **asdict(found)})
        else:
            say(each.name)
            _print(found, each)
            say("")
    if refused:
        raise typer.Exit(1)


def _print(found: "Review", file: "FoundGame | None") -> None:
    from littletown.cli.render.review import print_review

    flags = given_flags()
    program = ["littletown", *(["--data-dir", flags["data_dir"]] if "data_dir" in flags else [])]
    path = file.path if file else found.game
    path = shlex.quote(f"./{path}" if path.startswith("-") else path)
    # `fork` takes a file only if it is one game.
    is_part = file is not None and file.part != ""
    print_review(found, shlex.join(program), found.game if is_part else path)
    if found.costliest and is_part:
        tell(f"Before those commands, run: {shlex.join(program)} import {path}")
    if found.costliest and "nats_url" in flags:
        # The URL may hold a password, so it is not printed.
        tell("Give those commands the same --nats.")
