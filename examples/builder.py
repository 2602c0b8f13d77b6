"""A bot that builds the best building it can pay for, and otherwise gathers where most lies.

littletown simulate --bots examples/builder.py:Builder,random
"""

from collections.abc import Sequence

from littletown.events import Move
from littletown.projections import View


class Builder:
    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        points = {offer.tile: offer.vp for offer in view.market}

        def worth(move: Move) -> int:
            match str(move).split():
                case words if "buy" in words:
                    return -1
                case ["build", tile, *_]:
                    return points[tile]
                case ["gather", cell, *_]:
                    return terrain_around(view.board.rows, cell)
                case ["use" | "card", *_]:
                    return 1
                case ["cycle", *_]:
                    return -1
            return 0

        return max(moves, key=worth)


def terrain_around(rows: Sequence[str], cell: str) -> int:
    column, row = "ABCDEFGHI".index(cell[0]), int(cell[1]) - 1
    near = [line[max(column - 1, 0) : column + 2] for line in rows[max(row - 1, 0) : row + 2]]
    return sum(sign != "." for sign in "".join(near))
