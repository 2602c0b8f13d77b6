"""What may be added to a tournament's log. The director and the audit ask the same questions."""

from collections.abc import Iterable, Mapping, Sequence

from littletown.aggregate.position.setup import check_clock
from littletown.aggregate.tournament.model import Competitor
from littletown.aggregate.tournament.pairing import status
from littletown.aggregate.tournament.round_checks import (
    check_pairing,
    check_pause,
    check_taking_back,
)
from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable, places_by
from littletown.aggregate.tournament.table_games import is_decided
from littletown.events import limits
from littletown.events import tournament as stored
from littletown.events.canonical import digest
from littletown.events.errors import Conflict, InvalidInput, quoted
from littletown.events.records import Result
from littletown.events.text import check_name, check_text, name_key
from littletown.events.tournament import Entrant, GameResult, Terms, TournamentBody


def tournament_id(name: str) -> str:
    """One name has one id, so the log store itself refuses a second tournament of that name."""
    return digest(f"tournament {name_key(name)}".encode(errors="replace"))[:12]


def check_opening(opened: stored.Opened) -> None:
    _check_tidy(opened.name)
    _check_terms(opened.terms)
    _check_count(len(opened.entrants))
    if len(opened.entrants) < 2:
        raise InvalidInput("too-few-entrants", "a tournament needs at least 2 entrants")
    seen = set()
    for entrant in opened.entrants:
        _check_entrant(entrant, opened.terms)
        if name_key(entrant.name) in seen:
            raise InvalidInput("duplicate-name", f"{entrant.name} is entered twice")
        seen.add(name_key(entrant.name))
    check_players(opened.entrants)


def check(tournament: Tournament, body: TournamentBody) -> None:
    """Refuse a record that may not come next."""
    match body:
        case stored.Opened():
            raise Conflict("tournament-exists", f"{tournament.name} is already open")
        case stored.Entered():
            _check_entry(tournament, body.entrant)
        case stored.Left():
            if body.reason:
                _check_reason(body.reason)
            if tournament.players[_entered(tournament, body.name)].withdrawn:
                raise Conflict("already-withdrawn", f"{body.name} has already withdrawn")
        case stored.Renamed():
            _check_renaming(tournament, body)
        case stored.Paired():
            if body.by_hand:
                _check_reason(body.reason)
            check_pairing(tournament, body)
        case stored.Unpaired():
            _check_reason(body.reason)
            check_taking_back(tournament, body.round)
        case stored.RoundPaused():
            if body.reason:
                _check_reason(body.reason)
            check_pause(tournament, body.round, pausing=True)
        case stored.RoundResumed():
            check_pause(tournament, body.round, pausing=False)
        case stored.Played():
            _check_played(tournament, _open(tournament.table(body.round, body.table)), body.games)
        case stored.Stalled():
            table = _open(tournament.table(body.round, body.table))
            if table.stalled or not table.games:
                raise Conflict("wrong-game", f"{table} has no game that was still going on")
        case stored.Overruled():
            _check_overruled(tournament, tournament.table(body.round, body.table), body.games)
        case stored.Reported():
            table = _open(tournament.table(body.round, body.table))
            _check_results(table, body.results, table.present)
        case stored.Missed():
            _check_no_show(tournament, body)
        case stored.Corrected():
            _check_correction(tournament, body)
        case stored.Penalised():
            _entered(tournament, body.name)
            _check_reason(body.reason)
            if not 0 < abs(body.points) <= limits.TOURNAMENT_POINTS:
                most = limits.TOURNAMENT_POINTS
                raise InvalidInput("bad-penalty", f"a penalty is from 1 to {most:,} points")
        case stored.ClockSet():
            check_clock(body.clock)
            _check_unfinished(tournament)
        case stored.Stopped():
            _check_reason(body.reason)
            _check_unfinished(tournament)


def results_from(
    tournament: Tournament, scores: Mapping[str, int], places: Mapping[str, int] | None = None
) -> tuple[Result, ...]:
    """Scores as someone typed them. Unless places are given, they follow from the scores."""
    names = {typed: tournament.player(typed).name for typed in scores}
    if not places:
        placed = places_by({names[typed]: (score,) for typed, score in scores.items()})
    else:
        placed = {tournament.player(typed).name: place for typed, place in places.items()}
        if placed.keys() != set(names.values()):
            raise InvalidInput("bad-result", "give a place for every player, or for none")
    return tuple(Result(name, scores[typed], placed[name]) for typed, name in names.items())


def _check_terms(terms: Terms) -> None:
    if not 2 <= terms.table <= 4:
        raise InvalidInput("bad-table", f"a table seats 2 to 4, not {terms.table}")
    if terms.rounds is not None and terms.rounds < 1:
        raise InvalidInput("bad-rounds", "a tournament has at least 1 round")
    most = limits.SWISS_ROUNDS if terms.system == "swiss" else limits.ENTRANTS
    if (terms.rounds or 0) > most or (terms.system == "swiss" and terms.rounds is None):
        raise InvalidInput("bad-rounds", f"a {terms.system} tournament has 1 to {most:,} rounds")
    if terms.cardboard and (terms.mirrored or terms.clock):
        raise InvalidInput("bad-terms", "games on cardboard can't have mirrored deals or clocks")
    if terms.check_in is not None:
        if terms.cardboard:
            raise InvalidInput("bad-terms", "games on cardboard have no check-in")
        if terms.mirrored:
            cause = "each player's check-in changes the deal"
            raise InvalidInput("bad-terms", f"mirrored tables can't have a check-in: {cause}")
        if not 0 < terms.check_in <= limits.CHECK_IN_MS:
            raise InvalidInput("bad-terms", "a check-in lasts from a millisecond to a year")


def check_players(entrants: Iterable[Entrant | Competitor]) -> None:
    names: dict[str, str] = {}
    for each in entrants:
        if each.player and names.setdefault(each.player, each.name) != each.name:
            both = f"{names[each.player]} and {each.name}"
            raise InvalidInput("duplicate-player", f"{both} are the same player")


def _check_count(entrants: int) -> None:
    if entrants > limits.ENTRANTS:
        raise InvalidInput(
            "too-many-entrants", f"a tournament has at most {limits.ENTRANTS:,} entrants"
        )


def _check_tidy(name: str) -> None:
    if check_name(name) != name:
        raise InvalidInput("bad-text", f"the name {quoted(name)} is not in its stored form")


def _check_reason(reason: str) -> None:
    check_text(reason, "the reason", limits.REASON_LENGTH)


def _check_entrant(entrant: Entrant, terms: Terms) -> None:
    _check_tidy(entrant.name)
    if entrant.bot is not None:
        check_text(entrant.bot, "the bot", limits.BOT_LENGTH)
        if terms.cardboard:
            raise InvalidInput("bad-terms", f"{entrant.name} is a bot, and can't play on cardboard")


def _check_unfinished(tournament: Tournament) -> None:
    if status(tournament) == "finished":
        raise Conflict("tournament-finished", f"{tournament.name} has finished")


def _entered(tournament: Tournament, name: str) -> str:
    if tournament.player(name).name != name:
        raise InvalidInput("bad-text", f"the name {quoted(name)} is not in its stored form")
    return name


def _check_entry(tournament: Tournament, entrant: Entrant) -> None:
    _check_entrant(entrant, tournament.terms)
    # One that ended only for want of players may go on with new ones.
    done = status(tournament) == "finished" and len(tournament.active) > 1
    if done or tournament.stopped or len(tournament.rounds) == tournament.terms.rounds:
        raise Conflict("entries-closed", f"{tournament.name} has no round left to play in")
    if tournament.rounds and tournament.terms.system == "knockout":
        raise Conflict("entries-closed", "nobody can enter a knockout once it has been paired")
    known = tournament.find(entrant.name)
    if known is None:
        _check_count(len(tournament.players) + 1)
        check_players([*tournament.players.values(), entrant])
    elif not known.withdrawn:
        raise Conflict("duplicate-name", f"{known.name} is already in {tournament.name}")
    elif Entrant(known.name, known.bot, known.player) != entrant:
        raise Conflict("duplicate-name", f"{known.name} can only return as they first entered")


def _check_renaming(tournament: Tournament, renamed: stored.Renamed) -> None:
    _check_tidy(renamed.to)
    if _entered(tournament, renamed.name) == renamed.to:
        raise Conflict("duplicate-name", f"{renamed.name} already has that name")
    if (known := tournament.find(renamed.to)) and known.name != renamed.name:
        raise Conflict("duplicate-name", f"{known.name} is already in {tournament.name}")


def _open(table: RoundTable) -> RoundTable:
    if table.settled:
        raise Conflict("table-settled", f"{table} already has a result; correct it, with a reason")
    return table


def _check_games(tournament: Tournament, table: RoundTable, games: Sequence[GameResult]) -> None:
    if not table.games or tuple(game.game for game in games) != table.games:
        raise Conflict("wrong-game", f"these are not the games of {table}")
    seats = sorted(table.seats) if tournament.regulations.records_conduct else []
    for game in games:
        if sorted(each.name for each in game.conduct) != seats:
            raise InvalidInput("bad-result", f"it does not say rightly who took part at {table}")


def _check_played(tournament: Tournament, table: RoundTable, games: Sequence[GameResult]) -> None:
    _check_games(tournament, table, games)
    for game in games:
        if game.results or not is_decided(game):
            _check_results(table, game.results, table.seats)


def _check_overruled(
    tournament: Tournament, table: RoundTable, games: Sequence[GameResult]
) -> None:
    _check_games(tournament, table, games)
    moved = any(each.moves for game in games for each in game.conduct)
    if not table.settled or table.archived or not moved:
        raise Conflict("wrong-game", f"no ruling has ended a game with moves at {table}")


def _check_results(table: RoundTable, results: Sequence[Result], players: Sequence[str]) -> None:
    if sorted(result.name for result in results) != sorted(players):
        raise InvalidInput("bad-result", f"{table} needs one score each for {', '.join(players)}")
    places = {result.name: result.place for result in results}
    if places != places_by({name: (-place,) for name, place in places.items()}):
        raise InvalidInput(
            "bad-result", "places count from 1, and skip one after each shared place: 1, 1, 3"
        )
    if any(abs(result.score) > limits.TOURNAMENT_POINTS for result in results):
        raise InvalidInput("bad-result", f"a score is at most {limits.TOURNAMENT_POINTS:,}")


def _check_no_show(tournament: Tournament, missed: stored.Missed) -> None:
    table = tournament.round(missed.round).table_of(_entered(tournament, missed.name))
    if table is None:
        raise Conflict("not-seated", f"{missed.name} has no table in round {missed.round}")
    if missed.name in table.absent:
        raise Conflict("already-absent", f"{missed.name} has already forfeited {table}")
    # Whoever won by forfeit may not have come either.
    if table.source != "forfeit" or missed.round < len(tournament.rounds):
        _open(table)


def _check_correction(tournament: Tournament, corrected: stored.Corrected) -> None:
    _check_reason(corrected.reason)
    table = tournament.table(corrected.round, corrected.table)
    # Whoever is left out was absent, which is also how a wrong no-show is put right.
    named = {result.name for result in corrected.results}
    if strangers := sorted(named - set(table.players)):
        raise InvalidInput(
            "bad-result", f"{table} seats {', '.join(table.players)}, not {quoted(strangers[0])}"
        )
    _check_results(table, corrected.results, [name for name in table.players if name in named])
    if tournament.terms.system == "knockout" and table.round < len(tournament.rounds):
        winner = tournament.regulations.winner
        if winner(tournament, corrected.results) != winner(tournament, table.results):
            raise Conflict(
                "round-paired", f"the winner of {table} can't change: the next round is paired"
            )
