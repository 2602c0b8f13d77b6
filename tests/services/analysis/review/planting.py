"""Games between bots, with one turn thrown away."""

from random import Random

from littletown.aggregate.packs.layers import builtin_layers, layered_pack, read_layer
from littletown.aggregate.position.grid import cells_in
from littletown.events.moves import Gather
from littletown.services.bots.built_ins import built_in
from littletown.services.bots.match import play_table
from littletown.services.bots.policy import greedy_move
from tests.games import random_log

PRIZE = "[buildings]\nstatue = { cost = { wood = 1, stone = 2 }, vp = 15, starter = true }"


def short_pack(rounds, more=""):
    """The Artisans pack with fewer rounds, which makes playouts cheap."""
    layer = read_layer(f"rounds = {rounds}\n{more}", "short.toml")
    return layered_pack([*builtin_layers("artisans"), layer])


def played_on(log, seed):
    chance = Random(seed)
    while log.table.status == "playing":
        log.play(greedy_move(log.table.state, chance))
    return log


def by_experts(log):
    for move in play_table(log.table.copy(), [built_in("expert", log.pack)] * 4):
        log.play(move)
    return log


def waste_turn(log):
    """The worker goes to the poorest cell and does nothing."""
    state = log.table.state
    log.play(Gather(min(cells_in(state.empty), key=lambda cell: state.box.harvest[cell].cubes)))
    log.play("end")


def planted(variant="standard", players=3, rounds=1):
    """Games, each with the position at which a player left a fine statue to a rival."""
    pack = short_pack(rounds, PRIZE)
    for seed in range(30):
        log = random_log(seed, variant, players, moves=0, pack=pack)
        if "statue" in log.table.state.market and (first := _statue(by_experts(log))):
            at, builder = first
            log = log.prefix(log.length_at(at))
            waste_turn(log)
            if (second := _statue(by_experts(log))) and second[1] != builder:
                yield log, at


def _statue(log):
    for record, table in log.steps():
        if getattr(record.body, "move", "").startswith("build statue"):
            return table.moves - 1, record.actor
    return None
