"""`littletown demo`: the whole product in a few seconds."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.cli.new import StandInWarnings
from littletown.cli.session import given_flags, say, settings, with_referee
from littletown.events.errors import DamagedLog

if TYPE_CHECKING:
    from littletown.services.referee import Referee

_PLAYERS = ("Red", "Blue", "Green")
_FORK_ROUND = 3


def demo(
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Play the same game each time.")
    ] = None,
) -> None:
    """Play a game onto NATS, replay, audit and fork it, and say what to try next."""
    from littletown.cli.render import print_view
    from littletown.services.audit import check_log
    from littletown.services.files.exports import write_export
    from littletown.services.referee import Referee

    async def show_round(referee: Referee) -> tuple[Log, Log]:
        say("1. Three bots play Little Town with Artisans. Each move is one record on NATS.\n")
        played = await _play(referee, seed)

        # A new referee has an empty cache, so it must replay the game from the stream.
        log = await Referee(referee.journal, referee.key).load(played.id)
        if view(log.table) != view(played.table):
            raise DamagedLog("replay-differs", f"game {log.id} did not replay as it was played")
        say(f"\n2. Replayed from its {len(log.records)} records, it ends in the same position.\n")
        print_view(view(log.table, released=True), brief=True)

        check_log(write_export(log))
        say("\n3. The audit decided every move again, and checked the chain, deal and seal: sound.")

        at = next(t.moves for _, t in log.steps() if t.state and t.state.round == _FORK_ROUND)
        fork = await referee.fork(log, at)
        say(f"\n4. Forked after move {at} as game {fork.id}. Round {_FORK_ROUND} is yours to play.")
        return log, fork

    log, fork = with_referee(show_round)
    _suggest(log, fork)
    say("")
    StandInWarnings().warn(log)


async def _play(referee: "Referee", seed: int | None) -> Log:
    from littletown.services.bots import built_in

    pack = default_pack("standard")
    log = await referee.create(set_up(pack, _PLAYERS, "standard"), pack, seed=seed)
    bot = built_in("greedy", pack, seed or 0)
    while (state := log.table.state) and log.table.status == "playing":
        round = state.round
        choice = bot.choose(view(log.table, state.player.name), legal_moves(state))
        await referee.move(log.id, str(choice), at=log.table.moves)
        log = await referee.load(log.id)
        seen = view(log.table)
        if seen.round != round or seen.status == "finished":
            scores = "   ".join(f"{player.name} {player.score:>3}" for player in seen.players)
            say(f"   After round {round}, move {seen.move:>3}:   {scores}")
    return log


def _suggest(log: Log, fork: Log) -> None:
    assert fork.table.state
    game, forked, file = log.id, fork.id, f"{log.id}.jsonl"
    ideas = {
        "Step through the game": [["replay", game]],
        "Take over the fork": [
            ["show", forked, "--as", fork.table.state.player.name],
            ["moves", forked],
            ["move", forked, str(legal_moves(fork.table.state)[0]), "end"],
        ],
        "Check the result from a file, with no server": [
            ["export", game, "-o", file],
            ["verify", file],
        ],
        "Play against a bot": [["play"]],
    }
    say("\nWhat to try next:")
    program = _program()
    for idea, commands in ideas.items():
        say(f"\n  # {idea}")
        for command in commands:
            say(f"  {shlex.join([*program, *command])}")


def _program() -> list[str]:
    """The words that start this very program, with these settings, from the current folder."""
    started, on_path = Path(sys.argv[0]), shutil.which("littletown")
    if started.stem != "littletown":
        words = [sys.executable, "-m", "littletown.cli"]
    elif on_path and started.exists() and started.samefile(on_path):
        words = ["littletown"]
    else:
        whole, here = started.parent.resolve() / started.name, Path.cwd()
        words = [f".{os.sep}{whole.relative_to(here)}" if here in whole.parents else str(whole)]
    if "data_dir" in given_flags():
        words += ["--data-dir", str(settings().data_dir)]
    if "nats_url" in given_flags():
        # A login in the URL is left out: this text gets pasted to other people.
        words += ["--nats", ",".join(settings().servers)]
    return words
