"""The links of one round. Each opens one seat in one game."""

from collections.abc import Iterable

from msgspec import Struct

from littletown.aggregate.tournament.model import Round
from littletown.aggregate.tournament.state import Tournament
from littletown.projections.tournament_view import table_view
from littletown.services.client.tournament_wire import Link, PairedRound


class SeatToken(Struct, frozen=True):
    table: int
    game: str
    name: str
    token: str


def as_links(tokens: Iterable[SeatToken], base: str) -> list[Link]:
    """The token is in the fragment, which a browser sends to no server."""
    games = f"{base.rstrip('/')}/games"
    return [
        Link(t.table, t.game, t.name, t.token, f"{games}/{t.game}#token={t.token}") for t in tokens
    ]


def paired_round(
    tournament: Tournament, round: Round, tokens: Iterable[SeatToken], base: str
) -> PairedRound:
    tables = tuple(table_view(tournament, table) for table in round.tables)
    return PairedRound(round.number, tables, round.byes, as_links(tokens, base))
