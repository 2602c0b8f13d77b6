"""NATS, below the level of games: a journal of bytes, on an embedded or an outside server."""

from littletown.services.broker.entry import Entry
from littletown.services.broker.journal import Journal, Overtaken
from littletown.services.broker.opening import open_journal

__all__ = ["Entry", "Journal", "Overtaken", "open_journal"]
