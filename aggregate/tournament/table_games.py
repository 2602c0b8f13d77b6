"""What ties a game to its table. The director counts no other game, and the audit accepts none."""

from collections import Counter
from collections.abc import Iterable

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import NOBODY_CAME
from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable, never_moved
from littletown.events.errors import DamagedLog
from littletown.events.facts import TurnLost
from littletown.events.records import (
    PLAYER,
    REFEREE,
    Aborted,
    Created,
    Dealt,
    Faulted,
    Forfeited,
    Moved,
    Record,
    Resigned,
    TimedOut,
)
from littletown.events.tournament import Conduct, Departure, GameResult


def check_game(tournament: Tournament, table: RoundTable, game: str, created: Created) -> None:
    check_in = tournament.check_in(table)
    faults = {
        "it was made for another tournament": created.tournament != tournament.id,
        "it is played with another pack": created.pack != tournament.terms.pack,
        "its deal is not from the referee's secret alone": (
            created.deal != "committed" or (created.waits and check_in is None)
        ),
        "it has another check-in": created.check_in != check_in,
        "it is played by other rules": created.rules != tournament.terms.rules,
        "its seats belong to other players": created.players != tournament.player_ids(table),
        "it is mirrored by other games": created.mirrors != table.mirrors,
    }
    fault = next((fault for fault, found in faults.items() if found), None)
    if fault or created.setup != tournament.setup(table, game):
        cause = fault or "its players, their order, or its set-up differ"
        raise DamagedLog("wrong-game", f"game {game} is not the one for {table}: {cause}")


def game_result(tournament: Tournament, log: Log) -> GameResult | None:
    """None until the game is sealed."""
    if (sealed := log.table.sealed) is None:
        return None
    recorded = conduct(log.records) if tournament.regulations.records_conduct else ()
    return GameResult(log.id, log.table.head, sealed.results, recorded)


def is_decided(game: GameResult) -> bool:
    """Whether a table can count this game: it has places, or nobody came to it."""
    nobody_came = bool(game.conduct) and all(never_moved([each]) for each in game.conduct)
    return bool(game.results) or nobody_came


def conduct(records: Iterable[Record]) -> tuple[Conduct, ...]:
    """What each player of a game did, in the order of its set-up."""
    players: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    counts: Counter[tuple[type, str]] = Counter()
    left: dict[str, Departure] = {}
    for record in records:
        match body := record.body:
            case Moved() if record.actor.startswith(PLAYER):
                counts[Moved, record.actor.removeprefix(PLAYER)] += 1
            case Created():
                players = body.setup.players
            case Dealt():
                order = body.deal.order
            case TimedOut(facts=[TurnLost(seat=seat)]) | Faulted(facts=[TurnLost(seat=seat)]):
                counts[type(body), order[seat]] += 1
            case Resigned():
                left[record.actor.removeprefix(PLAYER)] = "resigned"
            case Forfeited():
                left[body.name] = "forfeited"
            case Aborted() if (record.actor, body.reason) == (REFEREE, NOBODY_CAME):
                left = dict.fromkeys(players, "forfeited")
    return tuple(
        Conduct(
            name, counts[Moved, name], counts[TimedOut, name], counts[Faulted, name], left.get(name)
        )
        for name in players
    )
