"""Whether lost records keep the players of a sound game from moving, since no token works."""

from collections.abc import Iterable

from littletown.aggregate.game.table import Table
from littletown.services.store.broker import Journal, LostRecords
from littletown.services.store.players import PlayerChain


def token_subjects(table: Table) -> list[str]:
    """Where the tokens are stored of the player to move, or of those yet to check in."""
    names = [table.state.player.name] if table.state else table.players.keys() - table.nonces
    players = (f"player.{table.players[name]}" for name in names if name in table.players)
    return [f"seats.{table.game}", *players]


async def any_lost(journal: Journal, subjects: Iterable[str]) -> bool:
    """It reads them as a token's check would, so it also finds a loss that nobody has met yet."""
    try:
        for subject in subjects:
            if subject.startswith("player."):
                await PlayerChain(journal, subject.removeprefix("player.")).read_on()
            else:
                await journal.read(subject)
    except LostRecords:
        return True
    return False
