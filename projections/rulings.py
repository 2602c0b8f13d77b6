"""A tournament's records in words."""

from heapq import merge

from msgspec import Struct

from littletown.aggregate.tournament.state import Tournament
from littletown.events import tournament as stored
from littletown.events.goods import counted
from littletown.events.records import Result


class Ruling(Struct, frozen=True):
    """One of the director's decisions, in words."""

    seq: int
    time: int
    text: str


def rulings(tournament: Tournament, *, game_ids: bool = False) -> tuple[Ruling, ...]:
    """The director's decisions, and the games that they overruled. An audit wants `game_ids`."""
    records = merge(tournament.decisions, tournament.overrulings, key=lambda record: record.seq)
    return tuple(ruling(tournament, record, game_ids=game_ids) for record in records)


def ruling(
    tournament: Tournament, record: stored.TournamentRecord, *, game_ids: bool = False
) -> Ruling:
    match body := record.body:
        case stored.Entered() if record.seq in tournament.returns:
            text = f"{body.entrant.name} came back"
        case stored.Overruled() if game_ids:
            text = f"{in_words(body)}: {', '.join(game.game for game in body.games)}"
        case _:
            text = in_words(body)
    return Ruling(record.seq, record.time, text)


def in_words(body: stored.TournamentBody) -> str:
    match body:
        case stored.Opened():
            return f"{body.name} opened with {len(body.entrants)} entrants"
        case stored.Entered():
            return f"{body.entrant.name} entered late"
        case stored.Left():
            return f"{body.name} withdrew" + (f": {body.reason}" if body.reason else "")
        case stored.Paired():
            how = f" by hand: {body.reason}" if body.by_hand else ""
            return f"round {body.round} was paired{how}"
        case stored.Unpaired():
            return f"the pairing of round {body.round} was taken back: {body.reason}"
        case stored.Renamed():
            return f"{body.name} was renamed {body.to}"
        case stored.RoundPaused():
            return f"round {body.round} was paused" + (f": {body.reason}" if body.reason else "")
        case stored.RoundResumed():
            return f"round {body.round} was resumed"
        case stored.Stalled():
            where = f"table {body.table} of round {body.round}"
            return f"{where} needs a ruling: its game was {body.cause}"
        case stored.Overruled():
            moves = sum(each.moves for game in body.games for each in game.conduct)
            where = f"table {body.table} of round {body.round}"
            return f"online play at {where} was overruled after {counted(moves, 'move')}"
        case stored.Played():
            return f"table {body.table} of round {body.round} finished"
        case stored.Reported():
            where = f"table {body.table} of round {body.round}"
            return f"{where} was played on cardboard: {_scores(body.results)}"
        case stored.Corrected():
            where = f"table {body.table} of round {body.round}"
            return f"{where} was corrected to {_scores(body.results)}: {body.reason}"
        case stored.Missed():
            return f"{body.name} did not show up for round {body.round}"
        case stored.Penalised():
            change = "lost" if body.points > 0 else "got back"
            return f"{body.name} {change} {abs(body.points)} points: {body.reason}"
        case stored.ClockSet():
            if body.clock is None:
                return "the coming rounds have no clock"
            bank, increment = body.clock.bank / 1000, body.clock.increment / 1000
            return f"the coming rounds have a clock of {bank:g} s and {increment:g} s a turn"
        case stored.Stopped():
            return f"no more rounds are paired: {body.reason}"


def _scores(results: tuple[Result, ...]) -> str:
    ranked = sorted(results, key=lambda result: result.place)
    return ", ".join(f"{r.place}. {r.name} {r.score}" for r in ranked) or "nobody present"
