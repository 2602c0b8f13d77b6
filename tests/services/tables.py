"""Stored games for tests of the referee and of what stands on it."""

import asyncio
import random

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from tests.games import NAMES


class Time:
    """A clock that moves only when it is told to."""

    def __init__(self):
        self.now = 1_700_000_000_000

    def __call__(self):
        return self.now


async def new_game(referee, players=NAMES[:2], variant="base", clock=None, **options):
    pack = default_pack(variant)
    setup = set_up(pack, players, variant, fixed_order=True, clock=clock)
    return (await referee.create(setup, pack, **options)).id


async def play(referee, game, moves=None):
    """Plays at random until there are that many moves, or to the end."""
    chance, log = random.Random(1), await referee.load(game)
    while log.table.status == "playing" and log.table.moves != moves:
        move = chance.choice(legal_moves(log.table.state))
        await referee.move(game, str(move), at=log.table.moves)
    return log


def kinds(log):
    return [record.body.__struct_config__.tag for record in log.records]


async def until(condition):
    """The first true value of an async function."""
    async with asyncio.timeout(60):
        while not (value := await condition()):
            await asyncio.sleep(0.02)
    return value
