"""Reads each answer from a mirror whose rows are up to date to the journal's sequence `complete`.

Cursors and the feed's ids name a game, and never a sequence: a gap between two numbers would show
that something hidden lies between them.
"""

import re

from msgspec.structs import replace

from littletown.aggregate.tournament.decide import tournament_id
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import is_game_id
from littletown.projections.announcements import Announcement, Kind
from littletown.projections.profile import PlayerPage, Profile
from littletown.projections.summary import GamePage, Summary
from littletown.services.store.directory import feed, keys, results
from littletown.services.store.directory.mirror import Mirror
from littletown.services.store.directory.question import ListQuery, bad_cursor
from littletown.services.store.directory.reader import OPERATOR, Reader
from littletown.services.store.directory.search import Search
from littletown.services.store.directory.stream import Revision

ANNOUNCEMENTS_AT_ONCE = 200
_ANNOUNCEMENT_ID = re.compile(r"(game|tournament)-([0-9a-f]{12})-(started|ended)")
_KINDS: dict[bool, tuple[Kind, Kind]] = {
    True: ("game_started", "game_ended"),
    False: ("tournament_started", "tournament_ended"),
}


def game_page(asked: ListQuery, mirror: Mirror, complete: int) -> GamePage:
    visible = ["game"] if asked.reader.operator else keys.audiences_of(asked.reader)
    before = _before(Search(mirror.db, complete).tagged(*visible), "game", asked.after)
    search = Search(mirror.db, complete, asked.status)
    if asked.player is not None:
        search.tagged(*_seat_tags(mirror, asked.player))
        if asked.forks is None:
            search.tagged(keys.NO_VISITORS_FORK)
    if asked.tournament is not None:
        ids = (tournament_id(asked.tournament), asked.tournament.strip().lower())
        search.tagged(*map(keys.tournament_tag, ids))
    if asked.forks is not None:
        search.tagged(keys.fork_tag(asked.forks))
    if asked.q:
        search.named(asked.q)
    if asked.since:
        search.since(asked.since)
    found = search.tagged(*visible[:1] if asked.own else visible).newest(asked.limit + 1, before)
    games = _summaries(mirror, found[: asked.limit])
    return GamePage(games, games[-1].game if len(found) > asked.limit else None)


def unfinished(tag: str, mirror: Mirror, complete: int) -> list[Summary]:
    searches = (Search(mirror.db, complete, status) for status in ("waiting", "playing"))
    return _summaries(mirror, [each for search in searches for each in search.tagged(tag).newest()])


def profile(mirror: Mirror, revision: Revision, reader: Reader) -> Profile | None:
    if not (player := revision.row.player):
        return None
    id = revision.subject.removeprefix("player.")
    career, ref = results.career(mirror.db, id), player.ref if reader.operator else None
    return Profile(id, player.name, player.created, *career.rating.rounded(), career.tally, ref)


def player_page(limit: int, after: str | None, mirror: Mirror, complete: int) -> PlayerPage:
    search = Search(mirror.db, complete).tagged("player")
    found = search.newest(limit + 1, _before(search, "player", after))
    players = list(filter(None, (profile(mirror, each, OPERATOR) for each in found[:limit])))
    return PlayerPage(players, players[-1].player if len(found) > limit else None)


def place(reader: Reader, id: str | None, mirror: Mirror, complete: int) -> feed.Place:
    """Where the feed goes on after the announcement with this id."""
    if not id or id == "0":
        return feed.Place(0 if id else complete)
    if parts := _ANNOUNCEMENT_ID.fullmatch(id):
        subject, is_end = f"{parts[1]}.{parts[2]}", parts[3] == "ended"
        if found := feed.place_of(mirror.db, keys.audiences_of(reader), subject, is_end, complete):
            return found
    raise InvalidInput("bad-cursor", f"{quoted(id)} is not the id of any event in this feed")


def latest_id(reader: Reader, mirror: Mirror, complete: int) -> str:
    found = feed.latest(mirror.db, keys.audiences_of(reader), complete)
    return _announcement_id(found[1], found[0]) if found else "0"


def announcements(
    reader: Reader, after: feed.Place, mirror: Mirror, complete: int
) -> list[tuple[feed.Place, Announcement]]:
    audiences, told = keys.audiences_of(reader), []
    for at, subject in feed.after(mirror.db, audiences, after, complete, ANNOUNCEMENTS_AT_ONCE):
        revision = mirror.latest(subject)
        id = _announcement_id(subject, at)
        game = next(iter(_summaries(mirror, [revision])), None)
        kind = _KINDS[game is not None][at.is_end]
        told.append((at, Announcement(id, kind, game, revision.row.tournament)))
    return told


def _announcement_id(subject: str, at: feed.Place) -> str:
    return f"{subject.replace('.', '-')}-{'ended' if at.is_end else 'started'}"


def _seat_tags(mirror: Mirror, player: str) -> list[str]:
    """A player's id means that player alone, since anyone can name a seat after it."""
    id = player.strip().lower()
    if is_game_id(id) and mirror.latest(f"player.{id}").row.player:
        return [keys.player_tag(id)]
    return [keys.name_tag(player), keys.player_tag(id)]


def _before(search: Search, kind: str, after: str | None) -> int | None:
    if after is None:
        return None
    if (found := search.place_of(f"{kind}.{after}")) is None:
        raise bad_cursor(after)
    return found


def _summaries(mirror: Mirror, revisions: list[Revision]) -> list[Summary]:
    """The games, with their bots marked. Which seats are bots is not in a game's own log."""
    games = list(filter(None, (revision.row.listed for revision in revisions)))
    sources = [(f"bots.{g.game}", f"play.{g.game}", f"tournament.{g.tournament}") for g in games]
    found = mirror.stored({subject for subjects in sources for subject in subjects})
    bots = {revision.subject: revision.row.bots for revision in found}
    for number, (game, subjects) in enumerate(zip(games, sources, strict=True)):
        if names := {name for subject in subjects for name in bots.get(subject, ())}:
            seats = [replace(seat, bot=seat.name in names) for seat in game.players]
            games[number] = replace(game, players=seats)
    return games
