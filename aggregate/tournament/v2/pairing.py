"""Version 1's pairing, with a forfeit counted as a free win and not as a start."""

from copy import copy

from msgspec.structs import replace

from littletown.aggregate.tournament.model import Competition, Competitor, Group
from littletown.aggregate.tournament.v1 import V1
from littletown.aggregate.tournament.v1.seating import in_turn_order, spread


def pair(tournament: Competition) -> list[Group]:
    adjusted = _with_forfeits(tournament)
    if (tournament.terms.system, tournament.terms.table) == ("knockout", 2):
        groups = _knockout_pairs(adjusted)
    else:
        groups = V1.pair(adjusted)
    return [[tournament.players[player.name] for player in group] for group in groups]


def byes(tournament: Competition, groups: list[Group]) -> list[Competitor]:
    """In a round robin, someone who has met everyone sits out too."""
    if tournament.terms.system != "round-robin":
        return V1.byes(tournament, groups)
    seated = {player for group in groups for player in group}
    return [player for player in tournament.active if player not in seated]


def _with_forfeits(tournament: Competition) -> Competition:
    """A copy in which `byes` counts every free win, and a no-show's table gave nobody a start.

    It is worked out for each pairing, because a correction can undo a forfeit.
    """
    adjusted = copy(tournament)
    # A win by forfeit already has its points, and must not get them again as a bye.
    adjusted.regulations = replace(tournament.regulations, points=lambda _: tournament.points())
    adjusted.players = {name: copy(player) for name, player in tournament.players.items()}
    for table in tournament.tables():
        if not table.absent:
            continue
        if len(table.results) == 1:
            adjusted.players[table.results[0].name].byes += 1
        size = len(table.players)
        for seat, name in enumerate(() if tournament.terms.mirrored else table.players):
            adjusted.players[name].starts -= 12 * (seat == 0) - 12 // size
            adjusted.players[name].earliness -= size - 1 - 2 * seat
    if tournament.terms.system == "swiss":
        # Among equal points, whoever has won by forfeit ranks last, and so is the one paired down.
        by_forfeits = sorted(
            adjusted.players.values(), key=lambda p: p.byes - tournament.players[p.name].byes
        )
        adjusted.players = {player.name: player for player in by_forfeits}
    return adjusted


def _knockout_pairs(tournament: Competition) -> list[Group]:
    """Byes leave a power of two, as far as the best seeds with no free win yet can take them."""
    players = tournament.regulations.remaining(tournament)
    odd = len(players) % 2
    wanted = (1 << (len(players) - 1).bit_length()) - len(players)
    fresh = sum(not player.byes for player in players)
    count = max(odd, min(wanted, fresh - (fresh + odd) % 2))
    resting = set(sorted(players, key=lambda player: player.byes)[:count])
    playing = [player for player in players if player not in resting]
    groups = spread(playing, [2] * (len(playing) // 2))
    return [in_turn_order(table, number) for number, table in enumerate(groups, 1)]
