import asyncio
import json
from contextlib import closing

import pytest

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events.errors import Forbidden
from littletown.events.records import Clock, Faulted, Moved, TimedOut
from littletown.services.audit import audit
from littletown.services.bots import play_seats
from littletown.services.bots.bot import BotFault
from littletown.services.bots.child import Child
from littletown.services.bots.program import REMARK_BYTES
from littletown.services.referee import Referee, open_referee
from tests.services.bots.seats import hanging_pids, is_gone, rogue_class, rogue_program, wait_until

PACK = default_pack("base")


@pytest.fixture
async def referee(settings, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    async with open_referee(settings) as referee:
        yield referee


async def new_game(referee, clock=None, **options):
    setup = set_up(PACK, ["Red", "Blue"], market="starter", fixed_order=True, clock=clock)
    return (await referee.create(setup, PACK, **options)).id


def bodies(log, kind):
    return [record.body for record in log.records if isinstance(record.body, kind)]


async def test_bots_stop_for_a_person_and_go_on_after_them(referee):
    game = await new_game(referee)
    log = await play_seats(referee, game, {"red": "search:50"})
    assert (log.table.moves, log.table.state.player.name) == (2, "Blue")
    await referee.moves(game, ["gather A5", "end"])
    log = await play_seats(referee, game, {"Red": "greedy", "Blue": "random"})
    assert log.table.sealed
    assert audit(log).ok


async def test_bots_join_a_game_that_waits(referee):
    game = await new_game(referee, waits=True)
    assert (await play_seats(referee, game, {"Red": "greedy"})).table.status == "waiting"
    await referee.join(game, "Blue")
    assert (await play_seats(referee, game, {"Red": "greedy"})).table.moves == 2


async def test_two_referees_play_the_same_seats_at_once(referee):
    game, bots = await new_game(referee), {"Red": "greedy", "Blue": "random"}
    other = Referee(referee.journal, referee.key)
    one, two = await asyncio.gather(*(play_seats(each, game, bots) for each in (referee, other)))
    assert one.lines == two.lines
    assert audit(one).status == "finished"
    assert not bodies(one, Faulted)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (rogue_program("crash"), "the bot exited with status 7"),
        (rogue_program("flood"), "more than one line of at most 64 KiB"),
        (rogue_program("chatter"), "more than one line"),
        (rogue_program("garble"), 'was not {"move"'),
        (rogue_program("cheat"), "'build castle B2': castle costs 6 stone"),
        (rogue_program("babble"), "at most 400 characters"),
        (rogue_program("decline"), "the bot failed: no idea"),
        (rogue_class("Raises"), "it raised ValueError"),
        (rogue_class("Forgets"), "it returned None, not a move"),
        (rogue_class("Blurts"), "it returned a value of type dict, not a move"),
    ],
    ids=lambda text: text[-7:],
)
async def test_a_fault_costs_one_turn_and_the_log_says_why(referee, spec, reason):
    game = await new_game(referee)
    log = await play_seats(referee, game, {"Red": spec, "Blue": "random"}, allow_code=True)
    [fault] = bodies(log, Faulted)
    assert reason in fault.reason
    assert "secret" not in fault.reason and "hand" not in fault.reason
    played = [r.actor for r in log.records if isinstance(r.body, Moved)]
    assert played[:2] == ["referee"] * 2
    assert "referee" not in played[2:]
    assert audit(log).status == "finished"


async def test_a_bot_that_hangs_loses_its_turn(referee):
    game, bots = await new_game(referee), {"Red": rogue_program("hang")}
    log = await play_seats(referee, game, bots, allow_code=True, seconds=0.3)
    assert [fault.reason for fault in bodies(log, Faulted)] == ["the bot gave no move within 0.3 s"]
    assert log.table.state.player.name == "Blue"


async def test_a_bot_is_not_waited_for_past_its_clock(referee):
    game, bots = await new_game(referee, Clock(500)), {"Red": rogue_program("hang")}
    log = await play_seats(referee, game, bots, allow_code=True, seconds=3000)
    assert bodies(log, TimedOut)[0].facts[0].seat == 0
    assert not bodies(log, Faulted)


async def test_a_thinking_bot_blocks_nothing_and_is_gone_when_cancelled(referee, tmp_path):
    game, bots = await new_game(referee), {"Red": rogue_program("hang")}
    playing = asyncio.create_task(play_seats(referee, game, bots, allow_code=True, seconds=3000))
    pids = await asyncio.to_thread(hanging_pids, tmp_path)
    assert not any(map(is_gone, pids))
    playing.cancel()
    with pytest.raises(asyncio.CancelledError):
        await playing
    wait_until(lambda: all(map(is_gone, pids)))
    assert not bodies(await referee.load(game), Faulted)


async def test_a_bot_gets_the_pack_and_its_own_hand_but_no_secret(referee, tmp_path, monkeypatch):
    monkeypatch.setenv("LITTLETOWN_OPERATOR_TOKEN", "hush")
    game = await new_game(referee)
    log = await play_seats(referee, game, {"Red": rogue_class("Curious")}, allow_code=True)
    given = json.loads((tmp_path / "given.json").read_text())
    assert not bodies(log, Faulted)
    assert given["pack"] == PACK.hash
    assert [len(hand) for hand in given["hands"].values()] == [4, 0]
    assert "PATH" in given["environment"]
    assert not [name for name in given["environment"] if name.startswith("LITTLETOWN_")]


async def test_what_a_bot_prints_is_shown_as_text_and_within_a_limit(referee, capsys):
    bots = {"Red": rogue_program("shout"), "Blue": rogue_class("Polite")}
    log = await play_seats(referee, await new_game(referee), bots, allow_code=True)
    shown = capsys.readouterr().err
    assert not bodies(log, Faulted)
    assert "[Blue] thinking ?[2J\n" in shown
    assert shown.count("[Red] noise") == REMARK_BYTES // len("noise\n")


async def test_code_is_refused_unless_it_is_allowed(referee):
    with pytest.raises(Forbidden):
        await play_seats(referee, await new_game(referee), {"Red": rogue_program("crash")})


def test_a_late_second_line_is_not_taken_for_the_next_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = "read q; echo one; until [ -e go ]; do sleep 0.01; done; echo two; touch said; cat"
    with closing(Child(["sh", "-c", script], print)) as child:
        assert child.ask(b"first\n", 60) == b"one"
        (tmp_path / "go").touch()
        wait_until((tmp_path / "said").exists)
        with pytest.raises(BotFault, match="more than one line"):
            child.ask(b"second\n", 60)
