"""Checks what format 2 adds to a game's first record, and to a fork's."""

from collections.abc import Mapping

from littletown.events import limits
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import Created, Setup, is_game_id
from littletown.events.text import check_metadata


def check_terms(created: Created) -> None:
    check_players(created.setup, created.players)
    check_metadata(created.metadata)
    if created.check_in is None:
        return
    if not 0 < created.check_in <= limits.CHECK_IN_MS:
        raise InvalidInput("bad-check-in", "a check-in lasts from a millisecond to a year")
    if not created.waits:
        raise InvalidInput("bad-check-in", "only a game that waits to be dealt has a check-in")


def check_players(setup: Setup, players: Mapping[str, str]) -> None:
    """`players` has a player's id for each seat that belongs to one."""
    for name, id in players.items():
        if name not in setup.players:
            raise InvalidInput("bad-players", f"the game has no seat named {quoted(name)}")
        check_player_id(id)
    if len(set(players.values())) < len(players):
        raise InvalidInput("bad-players", "one player can't have two seats in a game")


def check_player_id(id: str) -> None:
    if not is_game_id(id):
        raise InvalidInput("bad-players", f"{quoted(id)} is not a player's id")
