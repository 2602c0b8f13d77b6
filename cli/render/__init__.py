"""Positions and moves for a terminal. A position is drawn from a view, so it leaks nothing."""

from littletown.cli.render.move_list import print_moves as print_moves
from littletown.cli.render.page import terminal as terminal
from littletown.cli.render.position import print_view as print_view
