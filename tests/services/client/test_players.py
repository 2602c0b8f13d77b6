"""The client's side of players: their routes, and what it signs."""

import pytest

from littletown.aggregate.packs.export import pack_text
from littletown.events import Conflict, Forbidden, IllegalMove, InvalidInput, NotFound
from littletown.services import load_pack
from littletown.services.audit import audit


@pytest.fixture
def operator(shared):
    with shared.client(shared.operator) as client:
        yield client


@pytest.fixture
def ada(operator):
    return operator.create_player("Ada")


def seat(operator, player, **options):
    return operator.create([{"player": player.player}, "Ben"], fixed_order=True, **options).game


def test_a_player_is_made_once_renamed_and_given_a_new_token(shared, operator):
    made = operator.create_player("Eve", "u17", key="eve")
    assert operator.create_player("Eve", "u17", key="eve").player == made.player
    assert made.player in [each.player for each in operator.players()]
    with shared.client(made.token) as eve, shared.client(made.token) as old:
        assert eve.rename_player(made.player, "Eva").name == "Eva"
        assert eve.replace_player_token(made.player).token != made.token
        assert (eve.me().name, operator.player(made.player).ref) == ("Eva", "u17")
        with pytest.raises(Forbidden):
            old.me()
    with pytest.raises(NotFound):
        operator.player("../key")


def test_a_private_game_on_an_uploaded_pack_is_found_by_its_player_only(shared, operator, ada):
    pack = operator.upload_pack(pack_text(load_pack("base")))
    game = seat(operator, ada, private=True, pack=pack)
    with shared.client(ada.token) as client, shared.client() as anyone:
        assert [row.game for row in client.my_games()] == [client.find(game[:5])] == [game]
        assert client.view(game).pack == pack
        with pytest.raises(NotFound):
            anyone.find(game[:11])


def test_the_filters_and_the_servers_feed(operator):
    first, second = (operator.create(["Zebedee", "Ben"]).game for _ in range(2))
    fork = operator.fork(first, 0).game
    assert [row.game for row in operator.games(q="ebede", forks=False)] == [second, first]
    assert fork in [row.game for row in operator.games(q="ebede")]
    started = next(e for e in operator.follow_server("0") if e.game and e.game.game == first)
    assert next(operator.follow_server(started.id)).game.game == second


def test_a_loosely_written_move_is_signed_as_the_log_holds_it(shared, operator, ada):
    game = seat(operator, ada, variant="standard")
    with shared.client(ada.token) as client:
        played = client.move(game, "GATHER  b2", key="first")
        assert played.played == "gather B2 from 1"
        with pytest.raises(IllegalMove):
            client.move(game, "gather C3")
        client.move(game, "end")
        assert client.move(game, "gather b2", 0, key="first") == played
        for at in (1, 9):
            with pytest.raises(Conflict):
                client.move(game, "end", at)
        client.resign(game)
        report = audit(client.log(game), players={"Ada": client.player_key()})
    assert (report.ok, report.signed) == (True, ("Ada",))


def test_a_seat_signs_only_if_asked_and_a_player_unless_told_not_to(shared, operator, ada):
    game, tokens = shared.create()
    with shared.client(tokens["Red"]) as red, shared.client(tokens["Blue"], sign=True) as blue:
        red.move(game, "gather B2")
        blue.resign(game)
        assert audit(red.log(game)).signed == ("Blue",)
    game = seat(operator, ada)
    with shared.client(ada.token, sign=False) as client:
        client.resign(game)
        assert audit(client.log(game)).signed == ()


def test_only_a_device_that_has_a_key_vouches_and_only_for_another(shared, ada, tmp_path):
    with shared.client(ada.token) as one, shared.client(ada.token, key_file=tmp_path / "k") as two:
        for client, key, cause in [
            (two, one.player_key(), "there is no key in"),
            (one, one.player_key(), "own key"),
            (one, "00" * 32, "not an Ed25519"),
        ]:
            with pytest.raises(InvalidInput, match=cause):
                client.vouch(key)
    assert not (tmp_path / "k").exists()
