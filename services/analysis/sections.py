"""The statistics as titled tables, in the same words for a terminal and for a page."""

from typing import NamedTuple

from littletown.events.goods import counted, listed
from littletown.services.analysis.estimates import FEW, Mean, Rate, Wins
from littletown.services.analysis.stats import BoardStats, PieceStats, Stats

Value = str | float | Rate | Mean | None


class Section(NamedTuple):
    """`key` is its short name. A `ranked` one may be cut short."""

    key: str
    title: str
    lead: str
    header: tuple[str, ...]
    rows: list[tuple[Value, ...]]
    ranked: bool = True
    board: BoardStats | None = None


def sections(stats: Stats) -> list[Section]:
    boards = len({each.board for each in stats.openings})
    every = [
        Section(
            "seats",
            "Does the first seat win more?",
            "Seat 1 starts the first round. Players who never change seats tell us nothing here.",
            ("seat", "wins", "score"),
            [(f"{each.seat} of {each.table}", each.wins, each.score) for each in stats.seats],
            ranked=False,
        ),
        _pieces("buildings", "Which buildings win?", "building", "built", stats.buildings),
        _pieces("cards", "Which cards win?", "card", "taken", stats.cards),
        Section(
            "objectives",
            "Which objectives win?",
            "Over the seats that were dealt each one, whether it scored or not, since achieving "
            "one goes with being ahead. Those that never scored come last.",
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
            "openings",
            "Which openings win?",
            "What each seat did with its first worker, and its final score. "
            "The expected rate is the same players' own from the same seats.",
            ("opening", "wins", "played", "score"),
            [
                (
                    o.opening + (f" (board {o.board})" if boards > 1 else ""),
                    o.wins,
                    o.taken,
                    o.score,
                )
                for o in stats.openings
            ],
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
            "Players go by name. The expected rate is an even share of the table.",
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
        *_time(stats),
    ]
    return [section for section in every if section.rows]


def _time(stats: Stats) -> list[Section]:
    time = stats.time
    return [
        Section(
            "time",
            "Who takes how long?",
            f"Seconds for a worker's turn, less pauses and outages, from the "
            f"{counted(time.games, 'game')} with times. A turn is lost to a time-out or a fault.",
            ("player", "mean", "median", "longest", "turns lost"),
            [
                (p.name, p.turn_seconds, p.median_seconds, p.longest_seconds, p.turns_lost)
                for p in time.players
            ],
        ),
        Section(
            "time_by_round",
            "Where does the time go?",
            "Seconds for a worker's turn in each round.",
            ("round", "seconds"),
            [(str(each.round), each.turn_seconds) for each in time.rounds],
            ranked=False,
        ),
        Section(
            "pace",
            "Does thinking longer win?",
            "The seats that were the fastest or the slowest of their table, and their seconds for "
            "a turn. Being behind may be what makes a player slow.",
            ("pace", "wins", "seconds"),
            [(each.pace, each.wins, each.turn_seconds) for each in time.paces],
            ranked=False,
        ),
    ]


def method(stats: Stats) -> str:
    """How to read the lists."""
    own = (
        f"{stats.filters.player}'s own rate"
        if stats.filters.player
        else "the same players' own rate"
    )
    return (
        f"A choice is compared with {own} at tables of that size: the expected rate. "
        "▲ and ▼ mark a gap that is too wide for chance, allowing for this report's "
        f"{counted(stats.comparisons, 'comparison')}. {stats.note} A shared win counts in part. "
        "Lists are ranked by wins above the expected rate, discounted for small samples; "
        f"those under {FEW} come last."
    )


def _pieces(key: str, title: str, noun: str, verb: str, pieces: list[PieceStats]) -> Section:
    return Section(
        key,
        title,
        f"Wins of the seats that had it, how often it was {verb} in the games that offered it, "
        "and what one copy gave its owner, before any price. "
        "`littletown pack show` says what each does, and which values are stand-ins.",
        (noun, "wins", verb, "points", "resources", "coins"),
        [(p.name or p.id, p.wins, p.taken, p.points, p.resources, p.coins) for p in pieces],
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
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"
    return f"{value.mean:z.1f}" if isinstance(value, Mean) else value or "–"


def interval(value: Rate | Mean) -> str:
    if isinstance(value, Rate):
        return f"{value.low * 100:.0f}–{value.high * 100:.0f}"
    return "" if value.high is None else f"±{value.high - value.mean:.1f}"


def mark(value: Wins) -> str:
    return ("▼", "", "▲")[value.verdict + 1]
