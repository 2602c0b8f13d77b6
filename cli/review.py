"""`littletown review`: where games were lost."""

import shlex
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, NamedTuple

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
    settings,
    tell,
)
from littletown.cli.simulate import MOST_JOBS
from littletown.events.errors import LittleTownError
from littletown.services.files.disk import is_file_or_folder

if TYPE_CHECKING:
    from littletown.aggregate.game.log import Log
    from littletown.services.analysis.review import Options, Review
    from littletown.services.files.games import FoundGame


class _Source(NamedTuple):
    """A game in a `file`, or else the stored one whose id starts with `name`."""

    name: str
    file: "FoundGame | None"


class _Opened(NamedTuple):
    source: _Source
    log: "Log"
    released: bool


def review(
    games: Annotated[
        list[str],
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
    from littletown.services.runtime.workers import cores

    options, jobs = reviews.Options(player, playouts, top, seed), jobs or cores()
    sources, warnings = _sources(games), StandInWarnings()
    first, refused = list(islice(sources, 2)), list[str]()
    if len(first) == 1:
        game = _open(first[0])
        with showing_progress("turns") as progress:
            found = reviews.review(
                game.log, options, released=game.released, jobs=jobs, progress=progress
            )
        warnings.warn(game.log)
        _keep(game, found)
        print_json(found) if as_json else _print(found, game.source.file)
        return
    with closing(_review_all(chain(first, sources), options, jobs, refused)) as reviewed:
        for game, found in reviewed:
            warnings.warn(game.log)
            _keep(game, found)
            name = game.source.name
            if as_json:
                print_json({"source": name.encode(errors="replace").decode(), **asdict(found)})
            else:
                say(name)
                _print(found, game.source.file)
                say("")
    if refused:
        raise typer.Exit(1)


def _sources(games: Iterable[str]) -> Iterator[_Source]:
    from littletown.services.files.walk import find_games

    for game in games:
        if is_file_or_folder(game):
            yield from (_Source(file.name, file) for file in find_games(game))
        else:
            yield _Source(game, None)


def _open(source: _Source) -> _Opened:
    from littletown.services.audit.batch import audited_log

    if source.file is None:
        return _Opened(source, *open_released(source.name))
    log = audited_log(source.file)
    return _Opened(source, log, log.table.status == "finished")


def _review_all(
    sources: Iterable[_Source], options: "Options", jobs: int, refused: list[str]
) -> "Generator[tuple[_Opened, Review], None, None]":
    """A game to a process. One that can't be reviewed is told of, and added to `refused`."""
    from littletown.services.files.exports import write_export
    from littletown.services.runtime.workers import in_order

    waiting: deque[_Opened] = deque()

    def refuse(source: _Source, cause: str) -> None:
        tell(f"littletown: {cause}")
        refused.append(source.name)

    def tasks() -> Iterator[tuple[bytes, bool]]:
        for source in sources:
            try:
                waiting.append(game := _open(source))
            except LittleTownError as error:
                refuse(source, str(error))
                continue
            yield write_export(game.log), game.released

    with closing(in_order(jobs, partial(_review_one, options), tasks(), ahead=2 * jobs)) as results:
        for found in results:
            game = waiting.popleft()
            if isinstance(found, str):
                refuse(game.source, f"{game.source.name}: {found}")
            else:
                yield game, found


def _review_one(options: "Options", task: tuple[bytes, bool]) -> "list[Review | str]":
    """The review of an export, or why there is none."""
    from littletown.services.analysis import review as reviews
    from littletown.services.files.exports import read_export

    try:
        return [reviews.review(read_export(task[0]), options, released=task[1])]
    except LittleTownError as error:
        return [str(error)]


def _keep(game: _Opened, found: "Review") -> None:
    """A review is worth printing even if its rows can't be kept."""
    from littletown.services.analysis.review.rows import keep_rows

    if game.released:
        try:
            keep_rows(settings().data_dir, game.log, found)
        except LittleTownError as error:
            tell(f"Warning: `sql` won't have this review: {error}")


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
