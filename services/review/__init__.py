"""Where a game was lost: each player's chances, and the turns that cost most."""

from littletown.services.review.report import Review as Review
from littletown.services.review.reviewing import review as review
