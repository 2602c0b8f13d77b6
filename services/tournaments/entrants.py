"""Entrants as the server's players, so that one token serves for all their games."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from littletown.aggregate.player import Player
from littletown.aggregate.tournament.decide import check_players
from littletown.events.errors import InvalidInput, quoted
from littletown.events.text import name_key
from littletown.events.tournament import Entrant
from littletown.services.referee import Players, RetryKey

AT_ONCE = 32
"""How many players are written to NATS at a time."""


async def known_players(
    players: Players, people: Sequence[tuple[str, str | None]]
) -> dict[str, Player]:
    """For each name and ref, the player that it already is, if any. They are given by name.

    A ref must agree with the name: two lists that each count from 1 would swap people's tokens.
    """
    known = {}
    for (name, _), player in zip(people, await players.match(people), strict=True):
        if player is None:
            continue
        if name_key(holder := player.operators_name or player.name) != name_key(name):
            raise InvalidInput(
                "ref-taken",
                f"{name} has the ref {quoted(player.ref or '')}, which belongs to the player "
                f"{holder}. Give {name} another ref, or none. If they are one person, first "
                f"rename the player: `littletown player rename {player.id} NAME`",
            )
        known[name] = player
    return known


async def matched_by_name(players: Players, people: Sequence[tuple[str, str | None]]) -> list[str]:
    """Those who are taken for a known player with no ref to confirm it."""
    known = await known_players(players, people)
    return [name for name, ref in people if name in known and not (ref and known[name].ref)]


async def as_players(
    players: Players, entrants: Sequence[Entrant], refs: Mapping[str, str], occasion: str
) -> tuple[Entrant, ...]:
    """Matches each entrant who has no bot to a player, or makes one. `refs` are by name.

    Two requests that race with the same `occasion` make each player once.
    """
    people = [each for each in entrants if not each.bot and not each.player]
    _check_refs({each.name: refs[each.name] for each in people if each.name in refs})
    known = await known_players(players, [(each.name, refs.get(each.name)) for each in people])
    ids = {name: player.id for name, player in known.items()}
    check_players(Entrant(name, player=id) for name, id in ids.items())

    async def make(name: str) -> None:
        key = RetryKey(f"{occasion}\n{name}\n{refs.get(name)}", "entrants")
        ids[name] = (await players.create(name, ref=refs.get(name), key=key)).player.id

    new = [each.name for each in people if each.name not in ids]
    for start in range(0, len(new), AT_ONCE):
        await asyncio.gather(*map(make, new[start : start + AT_ONCE]))
    return tuple(replace(each, player=ids.get(each.name, each.player)) for each in entrants)


async def follow_renaming(players: Players, id: str, old: str, new: str) -> None:
    """Renames the player too, so that the next event finds them by the corrected name.

    A player keeps a name that differs from the entrant's, and never takes another player's.
    """
    if name_key((await players.get(id)).name) == name_key(old):
        with suppress(InvalidInput):
            (holder,) = await players.match([(new, None)])
            if holder is None or holder.id == id:
                await players.rename(id, new, by_operator=True)


def _check_refs(refs: Mapping[str, str]) -> None:
    holders: dict[str, str] = {}
    for name, ref in refs.items():
        if (first := holders.setdefault(ref.strip(), name)) != name:
            raise InvalidInput("duplicate-ref", f"{first} and {name} have the same ref")
