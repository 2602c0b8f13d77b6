"""How the game at an open table stands. It shows only what a spectator of that game sees."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Status
from littletown.aggregate.tournament.table import RoundTable
from littletown.events.records import PLAYER, Moved


class LiveSeat(Struct, frozen=True):
    """`checked_in` is null with no check-in, and for someone who forfeited without coming.

    `moves` are their own, in all the table's games.
    """

    name: str
    checked_in: bool | None
    score: int
    moves: int


class LiveGame(Struct, frozen=True):
    """`round` is the game's own, and 0 before the deal. `players` are in the table's order.

    `deadline` ends the check-in while the game is waiting, and after that the turn.
    """

    game: str
    status: Status
    paused: bool
    round: int
    rounds: int
    to_move: str | None
    deadline: int | None
    players: tuple[LiveSeat, ...]


def live_game(table: RoundTable, logs: Sequence[Log]) -> LiveGame:
    """Of a mirrored table's games, it shows the first that has not ended."""
    game = next((log for log in logs if log.table.status != "finished"), logs[-1]).table
    state = game.state
    scores = {player.name: player.score for player in state.players} if state else {}
    moves = Counter(r.actor for log in logs for r in log.records if isinstance(r.body, Moved))
    expected = {*table.present, *map(table.name_at, game.nonces)} if game.created.waits else ()
    return LiveGame(
        game=game.game,
        status=game.status,
        paused=game.paused and game.status != "finished",
        round=state.round if state else 0,
        rounds=game.box.pack.rounds,
        to_move=table.name_at(state.player.name) if state and game.status == "playing" else None,
        deadline=game.check_in_deadline if game.status == "waiting" else game.deadline,
        players=tuple(
            LiveSeat(
                name=name,
                checked_in=seat in game.nonces if name in expected else None,
                score=scores.get(seat, 0),
                moves=moves[PLAYER + seat],
            )
            for name, seat in zip(table.players, table.seats, strict=True)
        ),
    )
