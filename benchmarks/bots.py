"""How strong the built-in bots are, and what `simulate` adds to the engine's own time.

`python -m benchmarks.bots --expert base --games 40` plays just one of `expert`'s matches.
"""

import os
import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure, rates, report
from littletown.aggregate.engine.game import Game
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import as_variant, set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import View
from littletown.events.moves import Move
from littletown.events.records import VARIANTS, Variant
from littletown.projections.intervals import wilson
from littletown.services import load_pack
from littletown.services.bots.bot import Bot, seed_from
from littletown.services.bots.built_ins import RandomBot, built_in
from littletown.services.bots.match import Plan, names_for, play_match, play_table
from littletown.services.bots.playout import play_out
from littletown.services.bots.search import BUDGET
from littletown.services.bots.simulation import simulate, summarise
from littletown.services.runtime.workers import cores, in_order

SEED = 400
"""No bot was tuned on this seed."""
UNSEEN_PACK = Path(__file__).with_name("harbour.toml")
MATCHES = (*VARIANTS, "unseen")


class Duel(NamedTuple):
    """One game of `expert` against `search`: its lead in points, and each bot's CPU seconds."""

    lead: int
    expert_seconds: float
    search_seconds: float


class TimedBot:
    def __init__(self, bot: Bot) -> None:
        self.bot, self.seconds = bot, 0.0

    def choose(self, view: View, moves: Sequence[Move]) -> Move | str:
        began = time.process_time()
        move = self.bot.choose(view, moves)
        self.seconds += time.process_time() - began
        return move


def measure(quick: bool) -> Iterator[Figure]:
    parser = ArgumentParser()
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--expert", choices=MATCHES)
    parser.add_argument("--games", type=int, default=2 if quick else 400)
    parser.add_argument("--seed", type=int, default=SEED, help="for the matches of `expert`")
    asked = parser.parse_args()
    if asked.games < 2 or asked.games % 2:
        parser.error("each deal is played twice, so --games takes an even number from 2")
    if not asked.expert:
        yield _wins("greedy", "random", asked.games, at_least=95)
        yield _wins("search", "greedy", asked.games, at_least=65)
        yield _overhead(5 if quick else 200)
    for match in [asked.expert] if asked.expert else MATCHES:
        yield from _expert(match, asked.games, asked.seed)


def _expert(match: str, games: int, seed: int) -> Iterator[Figure]:
    unseen = match == "unseen"
    variant = "base" if unseen else as_variant(match)
    pack = load_pack(UNSEEN_PACK) if unseen else default_pack(variant)
    play = partial(_duels, pack, variant, seed)
    duels = list(in_order(cores(), play, range(games // 2), ahead=4 * cores()))
    wins = sum((duel.lead > 0) + (duel.lead == 0) / 2 for duel in duels)
    low, high = wilson(wins, games)
    lead, own, other = (sum(column) / games for column in zip(*duels, strict=True))
    where = "with a pack that it has never seen" if unseen else f"in {variant} games"
    yield Figure(
        f"`expert` beats `search` {where}",
        100 * wins / games,
        f"{wins:g} of {games} mirrored games, 95% interval {low:.1%} to {high:.1%}; "
        f"mean lead {lead:.1f} points",
        at_least=50 if unseen else 75,
        unit="%",
    )
    yield Figure(
        f"CPU time of `expert` against `search` {where}",
        own / other,
        f"{own:.2f} and {other:.2f} CPU s a game",
        at_most=None if unseen else 2,
    )


def _duels(pack: Pack, variant: Variant, seed: int, deal: int) -> list[Duel]:
    """One deal from both seats. The pack's boards take turns."""
    board, duels = pack.boards[deal % len(pack.boards)].id, []
    for names in (("expert", "search"), ("search", "expert")):
        setup = set_up(pack, names, variant, board=board, fixed_order=True)
        table = Log.create(
            "0" * 12, setup, pack, "0" * 64, seed=seed_from(seed, "deal", deal)
        ).table
        bots = {
            name: TimedBot(built_in(name, pack, seed_from(seed, "bot", deal))) for name in names
        }
        steps = play_table(table, list(bots.values()))
        assert table.state and all(isinstance(step, Move) for step in steps), "a bot lost a turn"
        scores = {player.name: player.score for player in table.state.players}
        lead = scores["expert"] - scores["search"]
        duels.append(Duel(lead, bots["expert"].seconds, bots["search"].seconds))
    return duels


def _plan(*bots: str) -> Plan:
    pack = default_pack("base")
    return Plan(bots, set_up(pack, names_for(bots), fixed_order=True), pack, SEED, mirror=True)


def _wins(bot: str, rival: str, games: int, at_least: float) -> Figure:
    plan, began = _plan(bot, rival), _cpu_seconds()
    own, other = summarise(plan, simulate(plan, games, cores())).bots
    each = (_cpu_seconds() - began) / games
    low, high = own.interval
    budget = f"; budget {BUDGET:,} moves" if bot == "search" else ""
    return Figure(
        f"`{bot}` beats `{rival}`",
        100 * own.win_rate,
        f"{own.wins:g} of {games} mirrored base games, 95% interval {low:.1%} to {high:.1%}; "
        f"mean score {own.mean_score:.1f} to {other.mean_score:.1f}{budget}; "
        f"{each:.2f} CPU s a game",
        at_least=at_least,
        unit="%",
    )


def _cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _drawn(bot: RandomBot, state: State) -> Move:
    return bot.draw(state.moves, legal_moves(state))


def _overhead(games: int) -> Figure:
    plan = _plan("random", "random")

    def bare() -> int:
        moves = 0
        for seed in range(games):
            state, bot = Game.new(plan.setup.players, seed=seed)._state, RandomBot(seed)
            moves += play_out(state, partial(_drawn, bot)).moves
        return moves

    rate = rates(
        {"bare": bare, "simulate": lambda: sum(play_match(plan, n).moves for n in range(games))}
    )
    return Figure(
        "Random games in `simulate`, against a bare loop over the engine",
        rate["simulate"] / rate["bare"],
        f"{rate['simulate']:,.0f} and {rate['bare']:,.0f} moves a second",
    )


if __name__ == "__main__":
    report(measure)
