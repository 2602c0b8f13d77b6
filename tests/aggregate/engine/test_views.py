"""A game gives views, and is built from them."""

import json
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from littletown.aggregate import Game
from littletown.aggregate.game import procedure
from littletown.aggregate.views.view import view
from littletown.events import InvalidInput, NewerFormat, NotFound
from littletown.services import load_pack
from tests.games import DATA, random_log

ODD = load_pack(DATA / "packs" / "odd.toml")
NAMES = ["Red", "Blue", "Green", "Gold"]


def positions(players, variant, seed, pack=None):
    game, chance = Game.new(NAMES[:players], variant, seed=seed, pack=pack), Random(seed)
    yield game
    while not game.finished:
        game = game.play(chance.choice(game.legal_moves))
        yield game


@pytest.mark.parametrize(
    ("players", "variant", "pack"),
    [(2, "base", None), (3, "standard", None), (4, "advanced", None), (3, "base", ODD)],
)
def test_every_position_has_a_game_that_fits_its_view(players, variant, pack):
    for game in positions(players, variant, 1, pack):
        seen = game.view([game.to_move, None, "Red"][game.move % 3])
        guess = Game.from_view(seen, seed=game.move, pack=pack)
        assert guess.view(seen.viewer) == seen
        assert guess.legal_moves[::37] == game.legal_moves[::37]
        assert len(guess.legal_moves) == len(game.legal_moves)


def test_a_view_has_only_its_own_secrets():
    game = Game.new(["Red", "Blue"], "standard", seed=7)
    hands = {p.name: (len(p.objectives), p.hidden_objectives) for p in game.view("red").players}
    assert hands == {"Red": (4, 0), "Blue": (0, 4)}
    assert game.view().objectives == {}
    with pytest.raises(NotFound, match="did you mean Blue"):
        game.view("Bleu")


def test_the_seed_draws_the_secrets():
    seen = Game.new(["Red", "Blue"], "standard", seed=7).view("Red")
    assert Game.from_view(seen, seed=1) == Game.from_view(seen, seed=1)
    assert len({Game.from_view(seen, seed=seed) for seed in [*range(8), None, None]}) == 10


def test_a_servers_view_fits_in_every_form():
    table = random_log(2, "standard", moves=60).table
    seen = view(table, table.state.player.name)
    text = msgspec.json.encode(seen)
    forms = seen, text, text.decode(), json.loads(text) | {"from_a_later_release": 1}
    assert len({Game.from_view(form, seed=1) for form in forms}) == 1


def test_an_open_view_gives_the_game_itself_with_its_resignations():
    log = random_log(3, moves=20)
    for name in reversed(log.table.created.setup.players[1:]):
        assert Game.from_view(view(log.table, released=True)) == Game(log.table.state)
        log.write(procedure.resigning(log.table, name))
        log.settle()
    assert Game.from_view(view(log.table, released=True)) == Game(log.table.state)


def edited(place, value):
    """Red's view, as JSON, after Red built on C2 and Blue gathered beside it."""
    game = Game.new(["Red", "Blue"], "standard", seed=7, market="starter")
    for move in "build wheat-field C2 buy wood", "end", "gather D2":
        game = game.play(move)
    seen = inner = json.loads(msgspec.json.encode(game.view("Red")))
    *path, last = [int(key) if key.isdigit() else key for key in place.split(".")]
    for key in path:
        inner = inner[key]
    inner[last] = value
    return seen


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("round", 9, "round: it is from 1 to 4, not 9"),
        ("round", "one", "round: Expected `int`, got `str`"),
        ("move", 0, "move: 0 moves are too few for 2 workers placed"),
        ("to_move", "Red", "to_move: 'Red' is not whose turn it is"),
        ("to_move", "Bleu", "to_move: 'Bleu' is not a player; did you mean Blue?"),
        ("first", "Blue", "first: 'Blue' is not who starts this round"),
        ("phase", "feed", "phase: it can't be feed with workers at home"),
        ("status", "finished", "status: it is 'finished', and the rest makes it 'playing'"),
        ("winners", ["Red"], 'winners: it is ["Red"], and the rest makes it []'),
        ("players.1.name", "Red", "players: two players are named 'Red'"),
        ("players.0.wood", -1, "players[0].wood: it is from 0 to 15, not -1"),
        ("players.0.wood", 1, "supply.wood: there are 16 wood in the supply, with the players"),
        ("players.0.score", 50, "players[0].score: it is 50, and `points` add up to 3"),
        ("players.0.houses", 7, "players[0].houses: it is 7, and the rest makes it 6"),
        ("players.0.free_workers", [2, 2], "players[0].free_workers: [2, 2] can't be"),
        ("players.0.objectives", ["nap"], "players[0].objectives: 'nap' is not an objective"),
        ("players.1.hidden_objectives", 5, "players[1].hidden_objectives: it is from 0 to 4"),
        ("players.1.place", 1, "players[1].place: each player has a place at the end"),
        ("players.1.resigned", True, "players: too many have resigned"),
        ("players.1.row", [], "players[1].row: there are 0 slots, not 6"),
        ("board.id", "9", "board: the board is 1 or 2, not '9'"),
        ("board.rows.0", ".........", "board.rows[0]: it is '.........', and the rest"),
        ("board.buildings.0.cell", "A1", "board.buildings[0].cell: 'A1' is not a grass cell"),
        ("board.workers.0.cell", "C2", "board.workers[0].cell: C2 is taken already"),
        ("board.buildings.0.tile", "wheat-feld", "did you mean wheat-field?"),
        ("market.0.left", 5, "market: there are 6 wheat-field on offer and built, not 5"),
        ("market.0.cost.wood", 0, "market[0].cost.wood: it is 0, and the rest makes it 1"),
        ("decks.0.top.id", "b2a", "decks[0].top.id: 'b2a' is not a card of the gather 1 deck"),
        ("decks.0.top", None, "decks[0].top: only an empty deck has no top card"),
        ("decks.0.size", 99, "decks[0].size: it is 99, and the rest makes it"),
        ("turn.action", "build", "turn.action: all the workers that Blue has placed are gathering"),
        ("turn.cell", "E3", "turn.cell: 'E3' is not possible in this action phase"),
        ("turn.used", ["C2", "C2"], "turn.used: 'C2' is not a building within reach"),
        ("turn.card", 1, "turn.card: 1 is not a card beside the worker"),
    ],
)
def test_an_edited_view_is_refused_with_the_place_and_the_cause(place, value, message):
    with pytest.raises(InvalidInput) as refusal:
        Game.from_view(edited(place, value))
    assert refusal.value.code == "bad-view"
    assert message in refusal.value.message


def test_a_build_card_cannot_have_been_used_in_a_gathering():
    def has_a_build_card(seen):
        mover = next(player for player in seen.players if player.name == seen.to_move)
        card = seen.turn.action == "gather" and mover.row[seen.turn.worker - 1]
        return card and card.kind == "build"

    seen = next(filter(has_a_build_card, (game.view() for game in positions(2, "standard", 1))))
    with pytest.raises(InvalidInput, match=r"turn\.card: . is not a card beside the worker that"):
        Game.from_view(replace(seen, turn=replace(seen.turn, card=seen.turn.worker)))


def test_an_edit_that_fits_is_played():
    assert Game.from_view(edited("players.1.coins", 30)).view().players[1].coins == 30


def test_an_objective_that_an_edit_hands_out_is_not_drawn_for_a_rival_too():
    seen = edited("players.0.objectives", ["landlord", "joiner"])
    assert not {"landlord", "joiner"} & set(seen["objectives"])
    for seed in range(20):
        theirs = Game.from_view(seen, seed=seed).view("Blue").players[1].objectives
        assert not {"landlord", "joiner"} & set(theirs)


@pytest.mark.parametrize("given", [None, 7, "", "{", b"\xff", "[]", {}, {"game": object()}])
def test_what_is_no_view_is_refused(given):
    with pytest.raises(InvalidInput, match="view"):
        Game.from_view(given)


def test_a_view_needs_its_own_pack():
    own, base = Game.new(NAMES[:3], pack=ODD).view(), Game.new(NAMES).view()
    with pytest.raises(InvalidInput, match="which is not built in: give that one as `pack`"):
        Game.from_view(own)
    with pytest.raises(InvalidInput, match=f"and '{ODD.name}' is {ODD.hash}"):
        Game.from_view(base, pack=ODD)
    with pytest.raises(NewerFormat):
        Game.from_view(replace(base, rules=99))


def test_an_aborted_games_view_is_refused():
    log = random_log(moves=5)
    log.write(procedure.aborting(log.table, "rain"))
    with pytest.raises(InvalidInput, match="aborted"):
        Game.from_view(view(log.table))
