"""NATS, below the level of games: a journal of bytes, on an embedded or an outside server."""

from littletown.services.broker.entry import Entry as Entry
from littletown.services.broker.journal import Journal as Journal
from littletown.services.broker.journal import Overtaken as Overtaken
from littletown.services.broker.opening import open_journal as open_journal
