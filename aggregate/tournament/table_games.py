"""What ties a game to its table. The director counts no other game, and the audit accepts none."""

from littletown.aggregate.game.log import Log
from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable
from littletown.events.errors import DamagedLog
from littletown.events.records import Created
from littletown.events.tournament import GameResult


def check_game(tournament: Tournament, table: RoundTable, game: str, created: Created) -> None:
    faults = {
        "it was made for another tournament": created.tournament != tournament.id,
        "it is played with another pack": created.pack != tournament.terms.pack,
        "its deal is not from the referee's secret alone": (
            created.deal != "committed" or created.waits
        ),
        "it is mirrored by other games": created.mirrors != table.mirrors,
    }
    fault = next((fault for fault, found in faults.items() if found), None)
    if fault or created.setup != tournament.setup(table, game):
        cause = fault or "its players, their order, or its set-up differ"
        raise DamagedLog("wrong-game", f"game {game} is not the one for {table}: {cause}")


def game_result(log: Log) -> GameResult | None:
    """None until the game is sealed, and for an aborted game."""
    sealed = log.table.sealed
    return GameResult(log.id, log.table.head, sealed.results) if sealed and sealed.results else None
