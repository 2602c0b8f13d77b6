"""Games for tests: the reference games, and random ones."""

import json
import random
from pathlib import Path

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves

DATA = Path(__file__).parent / "data"
REFERENCE = sorted((DATA / "games").glob("*.txt"))
NAMES = ["Red", "Blue", "Green", "Gold"]


def expected(scoresheet):
    """What a second implementation of the rules made of a reference game."""
    return json.loads(scoresheet.with_suffix(".json").read_text())


def random_log(seed=0, variant="base", players=2, moves=None, signer=None, pack=None):
    """A game with a committed deal, played at random for `moves` moves or to its end."""
    chance = random.Random(seed)
    pack = pack or default_pack(variant)
    setup = set_up(pack, NAMES[:players], variant)
    log = Log.create(chance.randbytes(6).hex(), setup, pack, chance.randbytes(32).hex())
    while log.table.status == "playing" and log.table.moves != moves:
        log.play(chance.choice(legal_moves(log.table.state)), log.table.time + 1000, signer)
    return log
