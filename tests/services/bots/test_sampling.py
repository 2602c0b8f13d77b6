from random import Random

import pytest
from msgspec.structs import replace

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.rules import decide, legal_moves
from littletown.aggregate.rules.v1.objectives import achievements
from littletown.aggregate.views.view import view
from littletown.events.errors import InvalidInput
from littletown.events.facts import TurnedUp
from littletown.services.files.games import read_game
from tests.games import REFERENCE, random_log


def public(state):
    """All of a state but its secrets, the bank's coins and the order in which points came."""
    return replace(
        state,
        players=[replace(p, hand=len(p.hand), points=()) for p in state.players],
        decks={deck: (cards[:1], sorted(cards)) for deck, cards in state.decks.items()},
        supply=state.supply.without_coins(),
    )


@pytest.mark.parametrize("path", REFERENCE[::2], ids=lambda path: path.stem)
def test_a_sample_agrees_with_the_real_game_on_all_that_is_public(path):
    log, chance = read_game(path), Random(0)
    for _, table in log.steps():
        if table.status != "playing":
            continue
        real, name = table.state, table.state.player.name
        seen = view(table, name)
        guess = sample_state(seen, log.pack, chance)
        assert public(guess) == public(real)
        assert guess.player.hand == real.player.hand
        assert view(replace(table, state=guess), name) == seen
        moves = legal_moves(real)
        assert list(legal_moves(guess)) == list(moves)
        move = chance.choice(moves)
        assert own_facts(guess, move) == own_facts(real, move)
        dealt = [id for player in guess.players for id in player.hand + player.achieved]
        assert len(dealt) == len(set(dealt))


def own_facts(state, move):
    """What follows, but for cards turned up and others' objectives. The end depends on those."""
    facts = decide(state, move)
    return [f for f in facts if getattr(f, "seat", None) == state.seat and type(f) is not TurnedUp]


def test_secrets_are_drawn_afresh_and_could_have_been_dealt():
    log = random_log(3, "standard", players=3, moves=60)
    seen = view(log.table)
    guesses = [sample_state(seen, log.pack, Random(seed)) for seed in range(30)]
    assert len({guess.players[0].hand for guess in guesses}) > 10
    assert len({guess.decks["gather 4"] for guess in guesses}) > 20
    box = log.table.box
    tiles = [*log.table.state.market, *(lot.tile for lot in log.table.state.lots.values())]
    tags = [tag for tile in tiles for tag in box.tiles[tile].building.tags]
    for guess in guesses:
        for seat, player in enumerate(guess.players):
            assert not achievements(guess, seat)
            for id in player.hand:
                assert all(tags.count(t) >= n for t, n in box.objectives[id].needs.items())


def test_a_finished_game_is_sampled_with_its_places():
    log = random_log(1)
    guess = sample_state(view(log.table), log.pack, Random(0))
    assert (guess.phase, guess.places) == ("over", log.table.state.places)


def test_another_pack_is_refused():
    with pytest.raises(InvalidInput, match="uses the pack"):
        sample_state(view(random_log(moves=3).table), default_pack("standard"), Random(0))
