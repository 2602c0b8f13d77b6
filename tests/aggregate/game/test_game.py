import pytest

from littletown.aggregate import Game
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events import IllegalMove, InvalidInput, InvalidMove, parse_move
from littletown.services.files.games import read_game
from tests.games import NAMES, REFERENCE, expected


@pytest.mark.parametrize("scoresheet", REFERENCE, ids=lambda path: path.stem)
def test_a_reference_game_agrees_at_every_move(scoresheet):
    reference = expected(scoresheet)
    game = Game(read_game(scoresheet).at(0).state)
    for step in reference["moves"]:
        moves = sorted(map(str, game.legal_moves))
        assert (game.to_move, len(moves)) == (step["player"], step["choices"])
        assert moves == sorted(step.get("legal", moves))
        game = game.play(step["move"])
        held = [[p.score, p.stock.coins, *p.stock.counts] for p in game._state.players]
        assert held == step["after"]
    assert game.winners == reference["winners"]


def test_earlier_values_stay_valid():
    first = game = Game.new(["Red", "Blue"], variant="standard", seed=7)
    moves = list(first.legal_moves)
    while not game.finished:
        game = game.play(game.legal_moves[0])
    assert (first.move, first.winners, first.scores) == (0, [], {"Red": 0, "Blue": 0})
    assert list(Game(first._state).legal_moves) == moves
    assert (len(game.legal_moves), game.to_move, game.round) == (0, None, 4)


def test_legal_moves_are_a_whole_sequence():
    moves = Game.new(["Red", "Blue"], "advanced", seed=1).legal_moves
    everything = list(moves)
    assert [moves[index] for index in range(len(moves))] == everything
    assert (moves[-1], moves[5:50:7]) == (everything[-1], everything[5:50:7])
    assert "Gather b2 from 1" in moves
    assert "gather A1 from 1" not in moves
    assert "nonsense" not in moves
    assert (
        moves[moves.index("gather b2 from 1")] == moves[moves.index(parse_move("gather B2 from 1"))]
    )
    with pytest.raises(ValueError, match="not among"):
        moves.index("nonsense")
    assert moves == everything == Game.new(["Red", "Blue"], "advanced", seed=1).legal_moves
    assert moves != everything[1:]
    for index in (len(moves), -len(moves) - 1):
        with pytest.raises(IndexError):
            moves[index]


@pytest.mark.parametrize("move", ["gahter B2", None, 3, b"end"])
def test_invalid_is_not_illegal(move):
    with pytest.raises(InvalidMove):
        Game.new(["Red", "Blue"]).play(move)


@pytest.mark.parametrize(
    ("tile", "words"),
    [
        ("bakry", r"did you mean bakery\?$"),
        ("cathedal", r"did you mean cathedral\? It is not on offer; it has wheat-field, "),
        ("zzz", "'zzz'; it has wheat-field, "),
    ],
)
def test_a_misspelt_tile_gets_the_nearest_even_if_it_was_not_drawn(tile, words):
    with pytest.raises(IllegalMove, match=words):
        Game.new(["Red", "Blue"], market="starter").play(f"build {tile} B2")


def test_a_seed_deals_as_it_does_on_the_server():
    pack = default_pack("standard")
    log = Log.create("0" * 12, set_up(pack, NAMES, "standard"), pack, "f" * 64, seed=7)
    assert log.table.state == Game.new(NAMES, "standard", seed=7)._state


def test_the_deal_decides_the_turn_order():
    assert {Game.new(NAMES, seed=seed).players[0] for seed in range(30)} == set(NAMES)


def test_an_objective_whose_needs_the_market_lacks_is_passed_over():
    dealt = set()
    for seed in range(60):
        state = Game.new(NAMES[:3], seed=seed, market="starter")._state
        dealt.update(id for player in state.players for id in player.hand)
    assert dealt == set(state.box.objectives)

    no_fish = "bar bookstore brewery carpenter castle cathedral church fountain granary quarry well"
    for seed in range(60):
        state = Game.new(NAMES[:3], seed=seed, market=[*no_fish.split(), "statue"])._state
        assert not {"fish-trade", "mixed-goods"} & {id for p in state.players for id in p.hand}


def test_only_the_chosen_new_buildings_join_the_draw():
    def drawn(variant, **options):
        games = [Game.new(NAMES, variant, seed=seed, **options) for seed in range(40)]
        return {tile for game in games for tile in game._state.market}

    base = drawn("base")
    assert len(base) == 25
    assert drawn("base", pack=default_pack("standard")) == base
    assert drawn("standard", new_buildings="none") == base
    assert drawn("standard", new_buildings="Mill, inn") - base == {"mill", "inn"}
    assert len(drawn("advanced") - base) == 8


@pytest.mark.parametrize(
    ("players", "options", "words"),
    [
        (["Red"], {}, "2, 3 or 4 players, not 1"),
        ("Red", {}, "list of names"),
        (["Red", " RED"], {}, "two players are named"),
        (["Red", "x" * 41], {}, "over 40 characters"),
        (["Red", "a\x1b[2J"], {}, "control character"),
        (["Red", " "], {}, "empty"),
        (NAMES, {"variant": "standart"}, "did you mean standard?"),
        (NAMES, {"board": 3}, "1 or 2"),
        (NAMES, {"market": "bakery, well"}, "12 buildings, not 2"),
        (NAMES, {"market": "bakry"}, "did you mean bakery?"),
        (NAMES, {"market": "well, well"}, "twice"),
        (NAMES, {"new_buildings": "mill"}, "with Artisans"),
        (NAMES, {"variant": "standard", "pack": default_pack("base")}, "no cards"),
        (NAMES, {"pack": "mybox.toml"}, "load_pack"),
    ],
)
def test_a_bad_set_up_names_the_cause(players, options, words):
    with pytest.raises(InvalidInput) as caught:
        Game.new(players, **options)
    assert words in str(caught.value)
