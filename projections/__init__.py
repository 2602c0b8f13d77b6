"""What is read: events, summaries, standings and analysis rows."""

from littletown.aggregate.views.view import View
from littletown.projections.feed import Event

__all__ = ["Event", "View"]
