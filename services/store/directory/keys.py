"""What a row is looked up by: the tags of its filters, its place in the feed, and its result."""

import re
import unicodedata
from typing import NamedTuple

from littletown.events.text import name_key
from littletown.projections.profile import counted_seats
from littletown.projections.summary import Standing
from littletown.services.store.directory.reader import Reader
from littletown.services.store.directory.rows import LogRow

EVERYONE = "everyone"
"""The tag of each game that is not hidden, and the audience of what anyone may be told."""
NO_VISITORS_FORK = "no visitor's fork"
"""The tag of every other game. In a visitor's fork, anyone may have played under any name."""
_OPERATOR = "operator"
_ACCENTS = re.compile("[\u0300-\u036f]")


class Keys(NamedTuple):
    """All that is indexed of a listed row but its time, so most moves change none of it."""

    first: int
    started: int
    ended: int
    status: str
    tags: frozenset[str]
    names: tuple[str, ...] = ()
    audiences: frozenset[str] = frozenset()
    """Who is told of its start and end as they happen, even if it is hidden."""
    public: bool = False
    """Whether everyone may see it, once the games that share its deal allow it."""
    ancestors: tuple[str, ...] = ()
    mirrors: tuple[str, ...] = ()
    result: tuple[Standing, ...] = ()
    """The seats, if the game counts in its players' records."""


def keys_of(subject: str, row: LogRow) -> Keys | None:
    """None for a row that is in no list."""
    if row.player:
        return Keys(row.first, 0, 0, "", frozenset({"player"}))
    if row.tournament:
        tags, audiences = frozenset({"tournament"}), frozenset({_OPERATOR, EVERYONE})
        return Keys(row.first, row.first, row.ended, "", tags, audiences=audiences)
    if not (game := row.listed):
        return None
    names = tuple(seat.name for seat in game.players)
    members = {player_tag(seat.player) for seat in game.players if seat.player}
    if game.private or game.forked:
        audiences = frozenset({_OPERATOR, subject, *members})
        members.add(subject)
    else:
        audiences = frozenset({_OPERATOR})
    found = {"game", fork_tag(game.forked is not None), *map(name_tag, names), *members}
    if row.timed:
        found.add("timed")
    if game.tournament:
        found.add(tournament_tag(game.tournament))
    if not (game.forked and game.forked.visitor):
        found.add(NO_VISITORS_FORK)
    return Keys(
        first=row.first,
        started=row.started,
        ended=row.ended and max(row.ended, row.started),
        status=game.status,
        tags=frozenset(found),
        names=names,
        audiences=audiences,
        public=not game.private,
        ancestors=row.ancestors,
        mirrors=row.mirrors if row.ancestors else (),
        result=() if row.copied else tuple(counted_seats(game, row.played)),
    )


def audiences_of(reader: Reader) -> list[str]:
    """The reader's own come first. Each but the operator's is also the tag of the games it sees."""
    if reader.operator:
        return [_OPERATOR]
    own = (reader.player and player_tag(reader.player), reader.game and f"game.{reader.game}")
    return [*filter(None, own), EVERYONE]


def name_tag(name: str) -> str:
    return _storable(f"name:{name_key(name)}")


def player_tag(id: str) -> str:
    return _storable(f"player:{id}")


def tournament_tag(id: str) -> str:
    return _storable(f"tournament:{id}")


def fork_tag(is_fork: bool) -> str:
    return "fork" if is_fork else "no fork"


def searchable(text: str) -> bytes:
    """The text as it is searched: without its case and accents."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", name_key(text)))
    return _storable(unicodedata.normalize("NFC", plain)).encode()


def _storable(text: str) -> str:
    """SQLite refuses half of a surrogate pair, which a request may hold though no name does."""
    return text.encode(errors="backslashreplace").decode()
