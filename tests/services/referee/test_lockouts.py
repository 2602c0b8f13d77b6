"""A loss elsewhere in the store costs the players of a sound game no time."""

import pytest

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events.records import Clock
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.operations import losses
from littletown.services.operations.backup import back_up, open_backup
from littletown.services.referee import Players, Referee, Seats, timekeeper
from littletown.services.server.sweeper import Sweeper
from littletown.services.store.broker import LostRecords
from littletown.services.store.broker.losses import lost
from littletown.services.store.broker.marks import Mark, mark_of
from littletown.services.store.directory import Directory
from littletown.services.store.heartbeat import Heartbeats
from tests.services.store.broker.steps import refusal
from tests.services.tables import kinds, new_game

MINUTE = 60_000


@pytest.fixture
async def referee(journal):
    """It serves, but beats only when a game needs it to."""
    referee = Referee(journal, Key())
    keeper = referee.timekeeper
    keeper.serving = True
    await keeper.refresh()
    async with Heartbeats(journal).answering(keeper._answer, keeper._doubt_writes):
        yield referee


async def serve_for(referee, ms):
    """The referee's time runs ahead of the wall clock, with no gap in its heartbeat."""
    keeper = referee.timekeeper
    keeper.now.set(keeper.now() + ms)
    keeper._last_beat = keeper.now()
    await keeper.refresh()


async def game_of_player(referee, name):
    player, pack = (await Players(referee.journal).create(name)).player.id, default_pack("base")
    setup = set_up(pack, ["Red", "Blue"], "base", fixed_order=True, clock=Clock(MINUTE))
    return (await referee.create(setup, pack, players={name: player})).id, player


async def lose(journal, subject):
    with pytest.raises(LostRecords):
        await journal.losses.confirm(subject, Mark(subject, 10**6, "0" * 64))


async def check_goes_on(referee, game, last):
    log = await referee.settle(game)
    # A machine that stalls for two seconds has one more outage.
    assert kinds(log)[2] == last and set(kinds(log)[3:]) <= {"outage"} and audit(log).ok
    assert MINUTE / 2 < log.table.deadline - referee.now() <= MINUTE
    await serve_for(referee, MINUTE)
    assert "timed_out" in kinds(await referee.settle(game))


async def test_damage_that_stops_all_play_is_an_outage(referee, journal):
    game, keeper = await new_game(referee, clock=Clock(MINUTE)), referee.timekeeper
    journal.losses.unusable = lost("losses", "a block is damaged")
    assert not await journal.healthy()
    keeper.now.set(keeper.now() + timekeeper.SILENCE_MS + MINUTE)
    assert (await refusal(keeper.refresh())).code == "lost-records"
    assert kinds(await referee.settle(game))[2:] == []
    journal.losses.unusable = None
    await check_goes_on(referee, game, "outage")


async def test_a_failed_survey_fails_the_health_check(journal, monkeypatch):
    async def damaged():
        raise lost("losses", "a block is damaged")

    monkeypatch.setattr(journal.losses, "_sound_stream", damaged)
    assert not await journal.healthy()


async def test_the_sweeper_comes_back_to_a_held_game(referee, journal, caplog):
    game = await new_game(referee, clock=Clock(MINUTE))
    await lose(journal, f"game.{game}")
    assert [each.levelname for each in caplog.records if game in each.message] == ["ERROR"]
    sweeper = Sweeper(referee, Directory(journal))
    await sweeper._sweep(game)
    assert game in sweeper._due


@pytest.mark.parametrize(
    ("held", "last"), [("seats", "outage"), ("player", "outage"), ("game", "loss_accepted")]
)
async def test_an_accepted_loss_gives_back_the_referees_time(referee, journal, held, last):
    game, player = await game_of_player(referee, "Red")
    await lose(journal, f"{held}.{player if held == 'player' else game}")
    await serve_for(referee, 10 * MINUTE)
    if held != "game":
        assert kinds(await referee.settle(game))[2:] == []
    await losses.accept_losses(journal, "the disk failed")
    await check_goes_on(referee, game, last)


async def test_mended_tokens_give_the_time_back(referee, journal, tmp_path, monkeypatch):
    game = await new_game(referee, clock=Clock(MINUTE))
    await Seats(journal).issue(game, ["Red"])
    await back_up(journal, tmp_path / "backup.gz")
    with open_backup(tmp_path / "backup.gz") as backup:
        *entries, tokens = backup.entries()
        replacement = type(tokens)(tokens.subject, tokens.sequence + 1, b'{"Red":"00"}', {})
        with pytest.raises(LostRecords):
            await journal.losses.confirm(tokens.subject, mark_of(replacement))
        await serve_for(referee, 10 * MINUTE)
        assert kinds(await referee.settle(game))[2:] == []
        monkeypatch.setattr(type(backup), "entries", lambda _: [*entries, tokens, replacement])
        assert (await losses.mend_from_backup(journal, backup)).left.sound
    await check_goes_on(referee, game, "outage")


async def test_a_held_opponent_stops_no_clock(referee, journal):
    game, player = await game_of_player(referee, "Blue")
    await lose(journal, f"player.{player}")
    await serve_for(referee, MINUTE)
    assert "timed_out" in kinds(await referee.settle(game))
