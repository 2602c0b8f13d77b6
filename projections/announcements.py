"""What the feed of the whole server says: that a game or a tournament has started or ended."""

from typing import Literal

from msgspec import Struct

from littletown.projections.summary import Summary
from littletown.projections.tournament_view import TournamentSummary

Kind = Literal["game_started", "game_ended", "tournament_started", "tournament_ended"]


class Announcement(Struct, frozen=True):
    """`id` resumes the feed at any referee. `game` or `tournament` is as it stands when sent."""

    id: str
    kind: Kind
    game: Summary | None = None
    tournament: TournamentSummary | None = None
