"""Clicks reach exactly the legal moves."""

import random
import re
from pathlib import Path

import pytest

from littletown.aggregate.rules import legal_moves
from littletown.services.files.games import read_game
from tests.games import REFERENCE
from tests.services.pages.visitors import OFFERED, fork_for_mover, store

EVERY_CLICK = Path(__file__).with_name("every_click.js").read_text().partition("export ")[2]
COMMON = {
    "gather",
    "build",
    "build buy",
    "use",
    "use buy",
    "use pay",
    "feed buy",
    "end",
}
ARTISANS = {"gather from", "build card", "build option", "card option", "hire", "upgrade"}
NEEDED = {
    "base": COMMON | {"use take"},
    "standard": COMMON | ARTISANS | {"build less", "card again", "card pay", "card take", "cycle"},
    "advanced": COMMON | ARTISANS | {"hire cube", "upgrade cube"},
}
LARGEST = 400


def shapes(moves):
    """Each kind of move, alone and with each clause that it has."""
    found = set()
    for move in moves:
        verb = move.split()[0]
        clauses = re.findall(r" (from|card|option|again|less|pay|take|cube|buy)\b", move)
        found |= {verb, *(f"{verb} {clause}" for clause in clauses)}
    return found


def sample(variant):
    """Positions of the reference games that between them have every shape of move in any."""
    positions = []
    for path in REFERENCE:
        if path.stem.startswith(variant):
            log = read_game(path)
            for _, table in log.steps():
                if table.status == "playing" and len(legal_moves(table.state)) <= LARGEST:
                    moves = [str(move) for move in legal_moves(table.state)]
                    positions.append((log, table.moves, moves, shapes(moves)))
    chosen, seen = random.Random(variant).sample(positions, 2), set()
    while (best := max(positions, key=lambda position: len(position[3] - seen)))[3] - seen:
        chosen.append(best)
        seen |= best[3]
    return chosen, seen


@pytest.mark.parametrize("variant", NEEDED)
def test_every_legal_move_can_be_clicked_and_nothing_else(variant, site, visit, tmp_path):
    positions, seen = sample(variant)
    assert seen >= NEEDED[variant]
    store(site, tmp_path, *{log for log, *_ in positions})
    page = visit("about:blank").page
    for log, at, moves, _ in positions:
        page.goto(fork_for_mover(site, log.id, at))
        page.wait_for_selector(".tray.asking")
        tried = page.evaluate(EVERY_CLICK, OFFERED)
        assert sorted(tried["sent"]) == sorted(moves), (log.id, at)
        assert tried["lone"] == [], "a question with one answer was asked"
        assert tried["unpriced"] == [], "a button shows neither a price nor a result"
