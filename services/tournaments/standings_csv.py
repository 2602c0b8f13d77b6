"""The standings for a spreadsheet."""

from msgspec.structs import astuple

from littletown.aggregate.tournament.state import Tournament
from littletown.projections.tournament_view import RatedStanding, rated_standings
from littletown.services.spreadsheet import csv_text


def standings_csv(tournament: Tournament) -> str:
    return csv_text(RatedStanding.__struct_fields__, map(astuple, rated_standings(tournament)))
