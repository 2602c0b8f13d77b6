"""Each entrant's one link for a whole event.

Its token is added beside those that the player already has, so a new event ends no link. The token
is derived from the referee's key, so the sheet can be printed again though only hashes are stored.
"""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

import segno

from littletown.aggregate.player import Player
from littletown.aggregate.tournament.state import Tournament
from littletown.events.canonical import digest, encode
from littletown.events.errors import Conflict
from littletown.events.player import TokenAdded
from littletown.services.client.tournament_wire import EntrantLink, LinkSheet
from littletown.services.referee import Referee
from littletown.services.referee.seats import token_hash
from littletown.services.store.players import PlayerLogs
from littletown.services.tournaments.entrants import AT_ONCE


class EntrantToken(NamedTuple):
    name: str
    player: str
    token: str


async def entrant_tokens(referee: Referee, tournament: Tournament) -> list[EntrantToken]:
    """For every entrant who is a player, in the order of entry."""
    people = [(each.name, each.player) for each in tournament.players.values() if each.player]
    if not people and not all(each.bot for each in tournament.players.values()):
        raise _no_player(f"{tournament.name} was opened before entrants were players")
    logs, tokens = PlayerLogs(referee.journal, referee.now), list[EntrantToken]()
    for start in range(0, len(people), AT_ONCE):
        some = people[start : start + AT_ONCE]
        tokens += await asyncio.gather(*(_working(referee, logs, *each) for each in some))
    return tokens


async def replace_lost(referee: Referee, tournament: Tournament, name: str) -> EntrantToken:
    """Ends every token of that player, since the lost one also opens their other events."""
    entrant = tournament.player(name)
    if entrant.bot:
        raise Conflict("no-player", f"a bot plays for {entrant.name}, so there is no link")
    if entrant.player is None:
        raise _no_player(f"{entrant.name} was entered before entrants were players")
    await referee.players.replace_token(entrant.player)
    logs = PlayerLogs(referee.journal, referee.now)
    return await _working(referee, logs, entrant.name, entrant.player)


def page_url(base_url: str, tournament: str) -> str:
    return f"{base_url.rstrip('/')}/tournaments/{tournament}"


def link_to(page: str, token: str) -> str:
    return f"{page}#token={token}"


async def link_sheet(
    tournament: Tournament, tokens: Iterable[EntrantToken], base_url: str
) -> LinkSheet:
    page = page_url(base_url, tournament.id)
    links = await asyncio.to_thread(lambda: [_with_qr(each, page) for each in tokens])
    return LinkSheet(tournament.id, tournament.name, page, links)


def _with_qr(entrant: EntrantToken, page: str) -> EntrantLink:
    link = link_to(page, entrant.token)
    # Every mask is valid, and choosing the best of the eight takes most of the time.
    code = segno.make_qr(link, error="m", mask=2)
    return EntrantLink(*entrant, link, code.svg_data_uri(light="#fff", omitsize=True))


async def _working(referee: Referee, logs: PlayerLogs, name: str, id: str) -> EntrantToken:
    def token(player: Player) -> str:
        # Replacing a player's tokens changes the first hash, and so this token.
        message = encode({"after": player.token_hashes[0], "kind": "link", "player": id})
        return f"player-{id}-{digest(referee.key.sign(message).encode())[:48]}"

    def add(player: Player) -> TokenAdded | None:
        hash = token_hash(token(player))
        return None if hash in player.token_hashes else TokenAdded(hash)

    return EntrantToken(name, id, token(await logs.append(id, add)))


def _no_player(cause: str) -> Conflict:
    return Conflict("no-player", f"{cause}, so there are only the links of each round")
