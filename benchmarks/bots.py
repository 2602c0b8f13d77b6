"""How strong the built-in bots are, and what `simulate` adds to the engine's own time."""

import os
from functools import partial

from benchmarks.figures import Figure, rates, report
from littletown.aggregate.engine.game import Game
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import legal_moves
from littletown.events.moves import Move
from littletown.services.bots.built_ins import RandomBot
from littletown.services.bots.match import Plan, names_for, play_match
from littletown.services.bots.playout import play_out
from littletown.services.bots.search import BUDGET
from littletown.services.bots.simulation import simulate, summarise
from littletown.services.runtime.workers import cores

SEED = 400
"""No bot was tuned on this seed."""


def measure(quick: bool) -> list[Figure]:
    games = 2 if quick else 400
    return [
        _wins("greedy", "random", games, at_least=95),
        _wins("search", "greedy", games, at_least=65),
        _overhead(5 if quick else 200),
    ]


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
