import pytest
from msgspec.structs import replace

from littletown.aggregate.rules import spelled_out
from littletown.aggregate.views.view import view
from littletown.events.errors import InvalidInput
from littletown.events.notation import parse_move
from littletown.services.audit.keys import Key
from littletown.services.client.signing import canonical_move, sign_act
from littletown.services.files.games import read_game
from tests.games import DATA

LOOSE = [
    "GATHER  c2",
    "gather C2 from 2",
    "build well b3",
    "feed",
    "feed wheat fish",
    "end",
]


@pytest.mark.parametrize("name", ["base-2a", "standard-3a"])
def test_the_client_spells_a_move_out_as_the_rules_do(name):
    log, spellings = read_game(DATA / "games" / f"{name}.txt"), set()
    for at in range(0, log.table.moves, 3):
        table = log.at(at)
        seen = view(table, table.state.player.name)
        for notation in LOOSE:
            spelled = str(spelled_out(table.state, parse_move(notation)))
            assert canonical_move(notation, seen) == spelled
            spellings.add(spelled)
    assert len(spellings) > len(LOOSE) + 2


def test_a_view_from_a_server_that_knows_no_signatures_is_not_signed():
    table = read_game(DATA / "games" / "base-2a.txt").table
    old = replace(view(table, table.state.player.name), head="")
    with pytest.raises(InvalidInput, match="too old"):
        sign_act(Key(), "resign", old, old.move, "")
