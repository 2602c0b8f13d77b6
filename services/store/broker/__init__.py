"""NATS, below the level of games: a journal of bytes, on an embedded or an outside server."""

from littletown.services.store.broker.entry import Entry as Entry
from littletown.services.store.broker.journal import Journal as Journal
from littletown.services.store.broker.journal import Overtaken as Overtaken
from littletown.services.store.broker.losses import LostRecords as LostRecords
from littletown.services.store.broker.startup import open_journal as open_journal
