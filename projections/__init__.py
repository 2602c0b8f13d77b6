"""What is read: a seat's view, the board, scores, standings and analysis rows."""

from littletown.projections.feed import Event
from littletown.projections.view import View

__all__ = ["Event", "View"]
