"""The statistics as titled tables, in the same words for a terminal and for a page."""

from typing import NamedTuple

from msgspec.structs import replace

from littletown.aggregate.packs.layers import BUILT_IN, builtin_pack
from littletown.aggregate.packs.names import card_names
from littletown.events.goods import counted, listed
from littletown.services.analysis.estimates import FEW, Mean, Rate, Wins
from littletown.services.analysis.stats import BoardStats, PieceStats, Stats

Value = str | Rate | Mean | None
RANKING = (
    "A shared win counts in part. Lists are ranked by wins above the rate expected for the table "
    f"size, discounted for small samples; those under {FEW} come last. "
    "▲ and ▼ mark an interval wholly above or below that rate."
)


class Section(NamedTuple):
    """`key` names the list in `Stats`. A `ranked` one may be cut short."""

    key: str
    title: str
    lead: str
    header: tuple[str, ...]
    rows: list[tuple[Value, ...]]
    ranked: bool = True
    board: BoardStats | None = None


def sections(stats: Stats) -> list[Section]:
    every = [
        Section(
            "seats",
            "Does the first seat win more?",
            "Seat 1 starts the first round.",
            ("seat", "wins", "score"),
            [(f"{each.seat} of {each.table}", each.wins, each.score) for each in stats.seats],
            ranked=False,
        ),
        _pieces("buildings", "Which buildings win?", "building", "built", stats.buildings),
        _pieces("cards", "Which cards win?", "card", "taken", named_cards(stats)),
        Section(
            "objectives",
            "Which objectives win?",
            "Over the seats that were dealt each one, whether it scored or not.",
            ("objective", "wins", "achieved", "points"),
            [(each.id, each.wins, each.achieved, each.points) for each in stats.objectives],
        ),
        *(
            Section(
                "boards",
                f"Which cells of board {board.board} are best?",
                f"From {counted(board.games, 'game')}. Wins of the seats that gathered on a cell, "
                "how many of all seats did, and the points of one turn there.",
                ("cell", "wins", "gathered", "points"),
                [(each.cell, each.wins, each.taken, each.points) for each in board.cells],
                board=board,
            )
            for board in stats.boards
        ),
        Section(
            "rounds",
            "How do scores grow?",
            "The mean score as each round ends. The last round has the final scoring.",
            ("players", "round", "everyone", "winners"),
            [(str(r.table), str(r.round), r.score, r.winners) for r in stats.rounds],
            ranked=False,
        ),
        Section(
            "players",
            "Who wins?",
            "Players go by name.",
            ("player", "wins", "score"),
            [(each.name, each.wins, each.score) for each in stats.players],
        ),
        Section(
            "head_to_head",
            "Head to head",
            "How often the first finished ahead of the second, and by how many points. "
            "Those who met most come first.",
            ("player", "opponent", "ahead", "margin"),
            [(m.name, m.opponent, m.ahead, m.margin) for m in stats.head_to_head],
        ),
    ]
    return [section for section in every if section.rows]


def named_cards(stats: Stats) -> list[PieceStats]:
    """With names for ids. The tables hold no pack, so the cards of other packs keep their ids."""
    if not {pack.hash for pack in stats.packs} <= {builtin_pack(name).hash for name in BUILT_IN}:
        return stats.cards
    pack = builtin_pack("artisans")
    names = card_names(pack, "standard") | card_names(pack, "advanced")
    return [replace(card, id=names[card.id]) for card in stats.cards]


def _pieces(key: str, title: str, noun: str, verb: str, pieces: list[PieceStats]) -> Section:
    return Section(
        key,
        title,
        f"Wins of the seats that had it, how often it was {verb} in the games that offered it, "
        "and what one copy gave its owner, before any price. "
        "`littletown pack show` says what each does, and which values are stand-ins.",
        (noun, "wins", verb, "points", "resources", "coins"),
        [(p.id, p.wins, p.taken, p.points, p.resources, p.coins) for p in pieces],
    )


def scope(stats: Stats) -> list[str]:
    """What was counted and what was not, in sentences."""
    filters, skipped = stats.filters, stats.skipped
    wanted = [
        text.format(value)
        for text, value in (
            ("the {} variant", filters.variant),
            ("tables of {}", filters.table),
            ("the pack {}", filters.pack),
            ("the tournament {}", filters.tournament),
            ("the seats of {}", filters.player),
            ("games with {}", filters.against),
        )
        if value
    ]
    others = [
        counted(count, noun) + more
        for count, noun, more in (
            (skipped.filtered, "game", " outside the filters"),
            (skipped.forks, "fork", ""),
            (skipped.unfinished, "unfinished game", ""),
            (skipped.aborted, "aborted game", ""),
            (skipped.damaged, "damaged log", ""),
        )
        if count
    ]
    lines = [f"{counted(stats.games, 'finished game')}, {counted(stats.moves, 'move')}."]
    if wanted:
        lines.append(f"Only {listed(wanted)}.")
    if others:
        lines.append(f"Left out: {listed(others)}.")
    if len(stats.packs) > 1:
        packs = [f"{pack.name} ({pack.hash[:8]})" for pack in stats.packs]
        packs[4:] = [f"{len(packs) - 4} more"] if packs[4:] else []
        lines.append(f"Pieces of one id are pooled over the packs {listed(packs)}.")
    return lines


def figure(value: Value) -> str:
    if isinstance(value, Rate):
        return f"{value.rate:.0%}"
    return f"{value.mean:z.1f}" if isinstance(value, Mean) else value or "–"


def interval(value: Rate | Mean) -> str:
    if isinstance(value, Rate):
        return f"{value.low * 100:.0f}–{value.high * 100:.0f}"
    return "" if value.high is None else f"±{value.high - value.mean:.1f}"


def mark(value: Wins) -> str:
    return ("▼", "", "▲")[value.verdict + 1]
