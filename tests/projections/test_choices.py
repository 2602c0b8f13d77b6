import pytest
from msgspec.structs import replace

from littletown.aggregate.rules import advance, legal_moves
from littletown.events.facts import Achieved
from littletown.events.moves import End, Feed
from littletown.projections.choices import choices
from littletown.projections.timeline import timeline
from tests.games import random_log


def positions(variant):
    for _, table in random_log(7, variant, 3).steps():
        if table.status == "playing":
            yield table.state.copy()


@pytest.mark.parametrize("variant", ["base", "standard", "advanced"])
def test_an_outcome_is_what_the_move_does_to_the_mover(variant):
    for state in positions(variant):
        pairs = list(zip(legal_moves(state), choices(state), strict=True))
        for move, choice in pairs[:: 1 + len(pairs) // 8]:
            after, outcome = state.copy(), choice.outcome
            facts = advance(after, move)
            was, now = state.player, after.players[state.seat]
            assert choice.move == str(move)
            assert now.stock == was.stock - outcome.pays + outcome.gains
            if not isinstance(move, End | Feed) and Achieved not in map(type, facts):
                assert now.score == was.score + outcome.points


def test_choices_say_nothing_of_hands_or_of_the_order_of_decks():
    for state in positions("standard"):
        other = replace(
            state,
            players=[replace(player, hand=("penniless", "harvest")) for player in state.players],
            decks={deck: cards[:1] + cards[:0:-1] for deck, cards in state.decks.items()},
        )
        assert choices(other) == choices(state)


def test_the_timeline_has_the_scores_after_each_move_and_can_be_resumed():
    log = random_log(1, moves=30)
    moments = timeline(log)
    assert moments[0].scores == ()
    for moment in moments[1:]:
        assert moment.scores == tuple(player.score for player in log.at(moment.move).state.players)
    assert timeline(log, after=11) == moments[12:]
