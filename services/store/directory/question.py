"""What someone asks of the list of games, checked before the store is touched."""

from dataclasses import dataclass
from typing import get_args

from littletown.aggregate.game.table import Status
from littletown.events import limits
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import is_game_id
from littletown.projections.summary import LONGEST_PAGE
from littletown.services.store.directory.reader import Reader


@dataclass(frozen=True)
class ListQuery:
    """With `own`, it is about the games in which the reader has a seat as a player."""

    reader: Reader
    limit: int
    after: str | None
    status: str | None
    player: str | None = None
    q: str | None = None
    tournament: str | None = None
    forks: bool | None = None
    since: int | None = None
    own: bool = False

    def __post_init__(self) -> None:
        if self.status is not None and self.status not in get_args(Status):
            raise InvalidInput(
                "bad-status",
                f"the status is waiting, playing or finished, not {quoted(self.status)}",
            )
        check_page(self.limit, self.after, "games")
        for what, text in (("the search text", self.q), ("the tournament", self.tournament)):
            if text is not None and len(text) > limits.SEARCH_LENGTH:
                raise InvalidInput(
                    "too-long", f"{what} {quoted(text)} is over {limits.SEARCH_LENGTH} characters"
                )
        if self.since is not None and not 0 <= self.since < 2**63:
            raise InvalidInput("bad-time", "`since` is a number of milliseconds since 1970")


def check_page(limit: int, after: str | None, of: str) -> None:
    if not 1 <= limit <= LONGEST_PAGE:
        raise InvalidInput("bad-limit", f"a page has from 1 to {LONGEST_PAGE} {of}")
    if after is not None and not is_game_id(after):
        raise bad_cursor(after)


def bad_cursor(after: str) -> InvalidInput:
    return InvalidInput("bad-cursor", f"{quoted(after)} is not the `next` of any page")
