"""A preview shows where moves lead, stores nothing, and tells no secret."""

import random
from collections import Counter

import msgspec
import pytest
from msgspec.structs import replace

from littletown.aggregate.rules import advance, legal_moves
from littletown.aggregate.views.view import view
from littletown.events.errors import LittleTownError
from littletown.events.facts import Achieved, TurnedUp
from littletown.services.client.wire import PREVIEW_MOVES
from littletown.services.server.previews import open_preview, seat_preview
from tests.games import random_log
from tests.serving import OPERATOR_TOKEN


def other_world(table, chance):
    """The same table to the mover's eyes, with other cards in the decks and in rivals' hands."""
    other = table.copy()
    state = other.state
    state.decks = {
        deck: (*cards[:1], *chance.sample(cards[1:], len(cards[1:])))
        for deck, cards in state.decks.items()
    }
    known = view(table, state.player.name).objectives
    # Those that count coins come first, since a toll can score them.
    pile = [id for id in table.box.objectives if id not in known]
    pile.sort(key=lambda id: (table.box.objectives[id].measure != "coins", chance.random()))
    for player in state.players:
        if player is not state.player:
            player.hand, pile = tuple(pile[: len(player.hand)]), pile[len(player.hand) :]
    return other


def real_line(table, chance):
    """Up to four moves that could really follow, with their facts. Uses are likelier."""
    state, moves, facts = table.state.copy(), [], []
    while len(moves) < 4 and state.phase != "over" and state.seat == table.state.seat:
        legal = legal_moves(state)
        move = chance.choice(legal)
        if state.turn.action:
            move = next((each for each in legal if str(each).startswith("use")), move)
        moves.append(str(move))
        facts += advance(state, move)
    return moves, facts, state


def told(table, moves):
    try:
        tried = seat_preview(table, table.state.player.name, moves)
    except LittleTownError as error:
        return error.code, error.message
    return msgspec.json.encode([tried.view, [str(move) for move in tried.moves]])


@pytest.mark.parametrize("variant", ["standard", "advanced"])
def test_two_worlds_that_look_alike_give_the_same_previews(variant):
    chance, secrets = random.Random(variant), Counter()
    for seed in range(3):
        for _, table in random_log(seed, variant, 2 + seed).steps():
            if table.status != "playing" or chance.random() < 0.5:
                continue
            other, mover = other_world(table, chance), table.state.seat
            name = table.state.player.name
            assert view(other, name) == view(table, name)
            moves, facts, _ = real_line(other, chance)
            secrets["card"] += any(type(fact) is TurnedUp for fact in facts)
            secrets["objective"] += any(type(f) is Achieved and f.seat != mover for f in facts)
            for length in range(1, len(moves) + 1):
                assert told(table, moves[:length]) == told(other, moves[:length]), moves
    assert min(secrets["card"], secrets["objective"]) > 2, "too few lines would reveal anything"


@pytest.mark.parametrize("variant", ["base", "advanced"])
def test_a_preview_that_reveals_nothing_is_what_really_follows(variant):
    chance, compared = random.Random(variant), 0
    for _, table in random_log(1, variant, 3).steps():
        if table.status != "playing":
            continue
        name = table.state.player.name
        moves, facts, state = real_line(table, chance)
        real = view(replace(table, state=state), name), list(legal_moves(state))
        assert open_preview(table, name, moves, released=False, as_mover=False)[:2] == real
        if not any(isinstance(fact, TurnedUp | Achieved) for fact in facts):
            assert seat_preview(table, name, moves)[:2] == real
            compared += 1
    assert compared > 30


async def test_only_the_mover_previews_a_secret_deal_and_nothing_is_stored(front):
    seated = await front.new_game("Red", "Blue", variant="standard", seed=1)
    game, (red, blue) = seated["game"], [seat["token"] for seat in seated["seats"]]
    before = await front("view", red, game=game)
    line = ["gather B2", "cycle gather 1"]
    tried = await front("preview", red, game=game, at=0, moves=line)
    assert (tried["view"]["move"], tried["moves"]) == (2, ["end"])
    assert [pile["deck"] for pile in tried["view"]["decks"] if not pile["top"]] == ["gather 1"]
    for token, at, moves, refusal in (
        (None, 0, [], (403, "still-secret")),
        (OPERATOR_TOKEN, 0, [], (403, "still-secret")),
        (blue, 0, [], (403, "not-your-turn")),
        (red, 1, [], (409, "stale")),
        (red, 0, [*line, "hire 1"], (422, "face-down")),
        (red, 0, [*line, "end", "gather E2"], (403, "not-your-turn")),
        (red, 0, ["end"] * (PREVIEW_MOVES + 1), (422, "too-long")),
    ):
        assert await front.refusal("preview", token, game=game, at=at, moves=moves) == refusal
    illegal = await front("preview", red, game=game, at=0, moves=["gather B2", "use C2"])
    rule = await front("move", red, game=game, at=0, move="end")
    assert (await front("preview", red, game=game, at=0, moves=["end"])) == rule
    assert illegal["detail"].startswith("move 2, ")
    assert await front("view", red, game=game) == before

    await front("resign", blue, game=game)
    assert await front.refusal("preview", game=game, at=0, moves=line) == (422, "game-over")


async def test_anyone_previews_any_seat_of_a_public_deal(front):
    seated = await front.new_game("Red", "Blue", variant="standard", seed=1)
    game, red = seated["game"], seated["seats"][0]["token"]
    await front("move", red, game=game, at=0, move="gather B2")
    await front("resign", red, game=game)
    line = ["gather E2", "cycle gather 1", "end", "gather B2"]
    tried = await front("preview", game=game, at=0, moves=line)
    assert (tried["view"]["move"], tried["view"]["to_move"]) == (4, "Blue")
    assert all(pile["top"] for pile in tried["view"]["decks"])
    assert await front.refusal("preview", game=game, at=2, moves=[]) == (422, "bad-position")
