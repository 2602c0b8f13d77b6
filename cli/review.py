"""`littletown review`: where a game was lost."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from littletown.cli.progress import showing_progress
from littletown.cli.session import (
    GameArgument,
    JsonOption,
    given_flags,
    is_file,
    open_released,
    print_json,
    tell,
)
from littletown.cli.simulate import MOST_JOBS


def review(
    game: GameArgument,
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
    from littletown.cli.new import warn_of_stand_ins
    from littletown.cli.render.review import print_review
    from littletown.services.analysis import review as reviews
    from littletown.services.audit import check_log
    from littletown.services.files.disk import naming
    from littletown.services.runtime.workers import cores

    log, released = open_released(game)
    if is_file(game):
        # Its moves are played again here, and `fork` would refuse a file that fails.
        with naming(Path(game)):
            check_log(log)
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
    warn_of_stand_ins(log.pack, log.table.box.variant)
    if as_json:
        print_json(found)
        return
    flags = given_flags()
    program = ["littletown", *(["--data-dir", flags["data_dir"]] if "data_dir" in flags else [])]
    source = log.id if not is_file(game) else f"./{game}" if game.startswith("-") else game
    print_review(found, shlex.join(program), shlex.quote(source))
    if found.costliest and "nats_url" in flags:
        # The URL may hold a password, so it is not printed.
        tell("Give those commands the same --nats.")
