"""Where a game was lost: each player's chances, and the turns that cost most."""

from littletown.services.analysis.review.report import Review as Review
from littletown.services.analysis.review.reviewer import Options as Options
from littletown.services.analysis.review.reviewer import review as review
