"""Stores a game from a file, once it has passed its audit."""

import secrets

from littletown.aggregate.game.log import Log
from littletown.aggregate.position.box import fresh_decks
from littletown.events.canonical import digest, encode
from littletown.events.errors import Conflict
from littletown.events.records import Deal, Dealt, Moved
from littletown.services.audit import check_log
from littletown.services.files.disk import naming
from littletown.services.files.games import FoundGame, Warn
from littletown.services.referee import Referee


async def import_game(referee: Referee, game: FoundGame, warn: Warn | None = None) -> Log:
    """The game as it is now stored. Importing the same game again changes nothing."""
    with naming(game.name):
        if not game.is_scoresheet:
            check_log(game.data)
            # No record of this referee's is added, so the rest of the game can be imported later.
            return await referee.store.put(game.log(), imported=True)
        log = game.log(warn)
        if deal := _secret_deal(log):
            return await _import_in_secret(referee, log, deal)
        # Its deal is marked as stated, so this referee's seal claims no more than a legal game.
        return await referee.put(log.prefix(len(log.lines) - 1) if log.table.sealed else log)


def _secret_deal(sheet: Log) -> Deal | None:
    """The deal of an unfinished scoresheet, if it states any objective or the order of a deck."""
    deal = next(record.body.deal for record in sheet.records if isinstance(record.body, Dealt))
    stated = any(deal.objectives) or deal.decks != fresh_decks(sheet.table.box)
    return deal if stated and sheet.table.status != "finished" else None


async def _import_in_secret(referee: Referee, sheet: Log, deal: Deal) -> Log:
    """The sheet's own id and hashes follow from its deal, so a spectator could test guesses.

    Here the id follows from what is public, and the hashes from a random secret, which the next
    import finds under that id. Sheets that differ only in their secrets take the next free id.
    """
    setup, pack = sheet.table.created.setup, sheet.pack
    moves = [record.body.move for record in sheet.records if isinstance(record.body, Moved)]
    time, taken = sheet.records[0].time, 0
    while True:
        public = {"moves": moves, "pack": pack.hash, "setup": setup, "taken": taken}
        public |= {"time": time} if time else {}
        id = digest(encode(public))[: len(sheet.id)]
        found, _ = await referee.store.read(id)
        secret = found.table.created.secret if found else secrets.token_hex(32)
        log = Log.create(
            id, setup, pack, secret, time=time, stated=deal, rules=sheet.table.created.rules
        )
        for move in moves:
            log.play(move, time)
        try:
            return await referee.put(log)
        except Conflict as error:
            if error.code != "different-game":
                raise
            # If the id was free a moment ago, the game there now may be this very one.
            taken += found is not None
