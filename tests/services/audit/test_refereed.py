"""What a real referee writes, and the receipts that it gives, pass the audit."""

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.records import Clock
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.audit.report import OnTrust
from littletown.services.referee import Referee


async def test_a_game_with_nonces_a_clock_and_a_change_of_key(journal):
    now, pack, old, new = 10**12, default_pack("standard"), Key(), Key()
    referee = Referee(journal, old, lambda: now)
    setup = set_up(pack, ["Red", "Blue"], "standard", clock=Clock(5000, 1000))
    game = (await referee.create(setup, pack, waits=True)).id
    answers = [await referee.join(game, name, f"from {name}") for name in setup.players]
    for step in (100, -50, 6000, 100):
        now += step
        log = await referee.settle(game)
        answers.append(await referee.move(game, str(legal_moves(log.table.state)[0])))
    referee = Referee(journal, new, lambda: now)
    await referee.fault(game, "it crashed", at=log.table.moves)
    answers.append(await referee.resign(game, "Red"))
    log, receipts = await referee.load(game), [answer.receipt for answer in answers]

    report = audit(log, receipts=receipts, keys=[old.public, new.public])
    assert (report.status, report.nonces, report.key) == ("finished", ("Red", "Blue"), new.public)
    assert report.receipts == tuple(receipts)
    assert report.on_trust == OnTrust(timeouts=1, faults=1, resignations=1)
    assert audit(await referee.fork(log, 3), receipts=receipts).receipts == tuple(receipts[:4])
