"""From a remote caller's requests about a tournament to the director's own terms."""

import asyncio

from littletown.aggregate.tournament.state import Tournament
from littletown.events.text import check_name
from littletown.events.tournament import ClockSet, Entrant, TournamentBody
from littletown.services.bots import check_bot
from littletown.services.client import tournament_wire as wire
from littletown.services.files.entrants.reading import read_entrants
from littletown.services.referee import Players
from littletown.services.store.tournaments import command_for
from littletown.services.tournaments import rulings
from littletown.services.tournaments.director import Director
from littletown.services.tournaments.entrants import known_players


def command_of(key: str | None, asked: object) -> str | None:
    return None if key is None else command_for(key, ascii(asked).encode())


def entrant_of(asked: str | wire.NewEntrant) -> Entrant:
    if isinstance(asked, str):
        return Entrant(check_name(asked))
    return Entrant(check_name(asked.name), check_bot(asked.bot) if asked.bot else None)


def refs_of(asked: list[str | wire.NewEntrant]) -> dict[str, str]:
    return {check_name(e.name): e.ref for e in asked if not isinstance(e, str) and e.ref}


async def carry_out(director: Director, id: str, asked: wire.Ruling, key: str | None) -> None:
    command = command_of(key, asked)
    match asked:
        case wire.NewEntrant():
            await director.enter(id, entrant_of(asked), asked.ref or None, command)
        case wire.Renaming():
            await director.rename(id, asked.name, asked.to, command)
        case wire.TakeBack():
            await director.take_back(id, asked.reason, command)
        case _:
            await director.decide(id, lambda tournament: _body(tournament, asked), command)


def _body(tournament: Tournament, asked: wire.PlainRuling) -> TournamentBody:
    match asked:
        case wire.Withdrawal():
            return rulings.withdrawal(tournament, asked.name, asked.reason)
        case wire.NoShow():
            return rulings.no_show(tournament, asked.name)
        case wire.CardboardResult():
            return rulings.cardboard_result(tournament, asked.scores, asked.places)
        case wire.Correction():
            return rulings.correction(
                tournament, asked.round, asked.scores, asked.places, asked.reason, asked.absent
            )
        case wire.Penalty():
            return rulings.penalty(tournament, asked.name, asked.points, asked.reason)
        case wire.NewClock():
            return ClockSet(asked.clock)
        case wire.EarlyEnd():
            return rulings.early_end(asked.reason)
        case wire.Pause():
            return rulings.pause(tournament, asked.reason)
        case wire.Resumption():
            return rulings.resumption(tournament)


async def read_file(
    players: Players, data: bytes, name_column: str | None, encoding: str | None, sheet: str | None
) -> wire.EntrantsFile:
    listed, notes, doubt = await asyncio.to_thread(
        read_entrants, data, check_bot, name_column=name_column, encoding=encoding, sheet=sheet
    )
    if doubt:
        choices = [wire.Choice(*choice) for choice in doubt.choices]
        asked = wire.Doubt(doubt.option, doubt.code, doubt.question, choices)
        return wire.EntrantsFile([], [], asked)
    people = [(each.name, each.ref) for each in listed if not each.bot]
    ids = {name: player.id for name, player in (await known_players(players, people)).items()}
    entrants = [wire.ReadEntrant(*each, ids.get(each.name)) for each in listed]
    return wire.EntrantsFile(entrants, notes, None)
