import pytest

from littletown.aggregate.game.log import Log
from littletown.events.records import OPERATOR, Aborted
from littletown.projections.summary import summary, summary_after
from littletown.services.files.games import read_game
from tests.games import REFERENCE, random_log


def check_every_record(log):
    grown = Log(log.pack, log.records[0], log.lines[0])
    folded = summary(grown)
    for record, line in zip(log.records[1:], log.lines[1:], strict=True):
        grown.append(record, line)
        folded = summary_after(folded, record)
        assert folded == summary(grown)
    return folded


@pytest.mark.parametrize("scoresheet", REFERENCE, ids=lambda path: path.stem)
def test_folding_records_gives_the_summary_of_the_whole_log(scoresheet):
    assert check_every_record(read_game(scoresheet)).move > 0


def test_the_same_holds_for_an_aborted_fork_of_a_fork():
    log = random_log(moves=20).fork(15, "a" * 12, now=10**6)
    log = log.fork(15, "b" * 12, now=2 * 10**6)
    log.write((OPERATOR, Aborted("enough")))
    log.settle()
    assert check_every_record(log).aborted == "enough"


def test_a_record_out_of_place_is_refused():
    log = random_log(moves=1)
    with pytest.raises(ValueError, match="playing"):
        summary_after(summary(log), log.records[1])
