"""The records by which the operator or the referee stepped into a game."""

from collections.abc import Iterable

from msgspec.structs import replace

from littletown.aggregate.game.table import Table
from littletown.events import records as r
from littletown.projections.feed import event
from littletown.services.audit.report import Intervention, OnTrust

INTERVENTIONS = frozenset(
    {
        r.TimedOut,
        r.Faulted,
        r.Forfeited,
        r.Paused,
        r.Resumed,
        r.TimeAdded,
        r.Outage,
        r.LossAccepted,
        r.Aborted,
    }
)


def intervention(record: r.Record, table: Table) -> Intervention:
    """`table` is the one just after `record`."""
    kind = str(record.body.__struct_config__.tag)
    if isinstance(record.body, r.Forfeited):
        kind = "no_show" if record.actor == r.REFEREE else kind
        # Without its facts, the text leaves out the final scoring that it may have led to.
        record = replace(record, body=replace(record.body, facts=()))
    told = event(record, table)
    return Intervention(record.seq, kind, told.by, told.text)


def on_trust(interventions: Iterable[Intervention], unsigned_resignations: int) -> OnTrust:
    kinds = [each.kind for each in interventions]
    return OnTrust(
        timeouts=kinds.count("timed_out"),
        faults=kinds.count("faulted"),
        resignations=unsigned_resignations,
        aborts=kinds.count("aborted"),
        forfeits=kinds.count("forfeited"),
        no_shows=kinds.count("no_show"),
        outages=kinds.count("outage"),
    )
