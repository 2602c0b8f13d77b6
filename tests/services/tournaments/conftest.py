import pytest

from littletown.aggregate.packs.layers import default_pack
from littletown.events.tournament import Entrant
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.tournaments.director import Director
from littletown.services.tournaments.terms import opening


@pytest.fixture
def director(journal):
    return Director(Referee(journal, Key()))


async def open_cup(director, entrants, system="swiss", **terms):
    """`entrants` is like "Ann Bob:greedy"."""
    field = [Entrant(*word.split(":")) for word in entrants.split()]
    pack = default_pack("base")
    return await director.open(opening("Cup", field, system, pack, **terms), pack)
