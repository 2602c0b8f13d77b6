"""The standings for a spreadsheet."""

from collections.abc import Iterable

from msgspec.structs import astuple

from littletown.projections.tournament_view import RatedStanding
from littletown.services.files.spreadsheet import csv_download, csv_text


def standings_csv(rows: Iterable[RatedStanding]) -> str:
    return csv_text(RatedStanding.__struct_fields__, map(astuple, rows))


def standings_download(rows: Iterable[RatedStanding], *, excel: bool) -> bytes:
    if not excel:
        return standings_csv(rows).encode()
    return csv_download(RatedStanding.__struct_fields__, map(astuple, rows))
