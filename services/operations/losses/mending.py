"""Brings lost messages back from a backup or from exports, while other games go on.

The journal is never rewritten: what was lost is stored again at its subject's end.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec

from littletown.events.canonical import digest, encode
from littletown.events.errors import Conflict, DamagedLog, InvalidInput
from littletown.services.audit import check_log
from littletown.services.files.disk import naming
from littletown.services.files.games import FoundGame
from littletown.services.operations.backup import Backup
from littletown.services.operations.backup.holdings import Holdings
from littletown.services.operations.losses.clocks import (
    Now,
    end_lockouts,
    outage_record,
    referees_time,
)
from littletown.services.operations.losses.inspection import Inspection, inspect
from littletown.services.operations.losses.remains import Remains
from littletown.services.store.broker import Entry, Journal, LostRecords
from littletown.services.store.broker.losses import Notice, owner
from littletown.services.store.broker.marks import CHAINED, Mark, mark_of
from littletown.services.store.chain import MENDED, mended_at
from littletown.services.store.directory import Directory


class Mended(msgspec.Struct):
    restored: dict[str, int]
    """How many messages each subject got back."""
    refused: list[str]
    """Why some of the file was not used."""
    left: Inspection


async def mend_from_backup(journal: Journal, backup: Backup) -> Mended:
    """The backup is evidence too: it also brings back what nobody had missed."""
    holdings = Holdings()
    before = await inspect(journal, holdings.add)
    marked = {mark.hash for marks in journal.losses.held.values() for mark in marks}
    lacking, related = set(), False
    for entry in backup.entries():
        if holdings.lacks(entry):
            lacking.add(entry.subject)
        # Any two stores may have the same pack, bots or imported game.
        if not related and not entry.subject.startswith(("pack.", "bots.", "play.")):
            related = holdings.has(entry) or digest(entry.data) in marked
    if lacking and not related:
        # It may be older than every mark, in a store that has lost all that it shares with it.
        lacking &= before.losses.keys()
        if not any(subject.startswith(CHAINED) for subject in lacking):
            raise Conflict(
                "other-store", "this backup shares no record with the store, so nothing was changed"
            )
    wanted = (lacking - journal.losses.accepted) | before.losses.keys()
    copies = defaultdict[str, list[Entry]](list)
    for entry in backup.entries():
        if entry.subject in wanted:
            copies[entry.subject].append(entry)
    return await _mend(journal, copies, before, holdings)


async def mend_from_exports(journal: Journal, games: Iterable[FoundGame]) -> Mended:
    """Only a game that is known to have lost records is changed. All files are audited first."""
    holdings = Holdings()
    before = await inspect(journal, holdings.add)
    copies: dict[str, list[Entry]] = {}
    for game in games:
        with naming(game.name):
            if game.is_scoresheet:
                raise InvalidInput("not-an-export", "it is neither a backup nor an exported log")
            log = game.log()
            subject, pack = f"game.{log.id}", f"pack.{log.pack.hash}"
            if subject in before.losses and len(log.lines) > len(copies.get(subject, ())):
                check_log(game.data)
                copies[pack] = [Entry(pack, 0, log.pack.canonical, {})]
                copies[subject] = [Entry(subject, 0, line, {}) for line in log.lines]
    return await _mend(journal, copies, before, holdings)


async def _mend(
    journal: Journal, copies: Mapping[str, list[Entry]], before: Inspection, holdings: Holdings
) -> Mended:
    restored, refused = {}, []
    now = await referees_time(journal)
    await end_lockouts(journal, copies.keys() & before.losses.keys(), now)
    # Games need their packs, and must not open before their tokens and players are back.
    for subject in sorted(copies, key=lambda s: (s.startswith(("game.", "tournament.")), s)):
        try:
            if subject.startswith(CHAINED):
                entries = await _missing_records(journal, subject, copies[subject], now)
            else:
                entries = await _missing_messages(journal, subject, copies[subject])
        except (Conflict, DamagedLog) as error:
            refused.append(f"{owner(subject)}: {error}")
            continue
        regained = [e for e in copies[subject] if holdings.lacks(e) and e in entries]
        if regained:
            restored[subject] = len(regained)
            # This holds the subject until they are all back, even if this command is killed.
            with suppress(LostRecords):
                await journal.losses.confirm(subject, mark_of(regained[-1]))
        for entry in entries:
            await journal.append_unguarded(subject, entry.data, entry.headers)
        with suppress(LostRecords):
            await journal.read(subject)
    if filled := min(before.gaps, sum(restored.values())):
        await journal.losses.tell(Notice(store=journal.losses.store, gaps=filled))
    if restored:
        await Directory(journal).rebuild()
    return Mended(restored, refused, await inspect(journal))


async def _missing_messages(journal: Journal, subject: str, copy: list[Entry]) -> list[Entry]:
    """All from the first that is missing, since a later token must still replace an earlier one."""
    stored = await journal.surviving(subject)
    have, copied = {entry.data for entry in stored}, {entry.data for entry in copy}
    for place, entry in enumerate(copy):
        if entry.data not in have:
            later = [each for each in stored if each.data not in copied]
            return copy[place:] + ([] if subject.startswith("pack.") else later)
    return []


async def _missing_records(
    journal: Journal, subject: str, copy: list[Entry], now: Now
) -> list[Entry]:
    ours, theirs = await Remains.stored(journal, subject), Remains(journal, subject)
    await theirs.take(copy)
    chain, kept, marks = ours.chain, len(ours.records), journal.losses.held.get(subject, set())
    cut_off, damaged = list(chain.cut_off), chain.damage is not None
    _check_agreement(theirs.records, ours, marks)
    await ours.take(theirs.records[kept:])
    for entry in cut_off:
        if chain.decode(entry.data).seq == len(ours.records):
            await ours.take([entry])
    entries = ours.records[kept:]
    if any(chain.decode(entry.data).seq >= len(ours.records) for entry in cut_off):
        return entries
    hashes = {mark.hash for mark in marks} - {digest(entry.data) for entry in ours.records} - {""}
    # The newest message may have been one that ended an earlier mending.
    endings = [e for e in copy if e.data.startswith(MENDED) and digest(e.data) in hashes]
    await ours.take(endings)
    entries += endings
    log = ours.open_game if entries and len(endings) >= len(hashes) else None
    if log and (outage := outage_record(log, now())):
        entries.append(await ours.add(encode(outage)))
    if damaged and (entries or cut_off):
        entries.append(Entry(subject, 0, mended_at(chain.head), {}))
    return entries


def _check_agreement(offered: list[Entry], ours: Remains, marks: set[Mark]) -> None:
    """Refuses a copy that differs from a record that is left, or from what is known of one."""
    known = [(seq, digest(entry.data)) for seq, entry in enumerate(ours.records)]
    known += [(mark.seq, mark.hash) for mark in marks if mark.seq is not None]
    for entry in ours.chain.cut_off:
        if (record := ours.chain.decode(entry.data)).seq > len(ours.records):
            known.append((record.seq - 1, record.prev))
    for seq, hash in sorted(known):
        if seq < len(offered) and digest(offered[seq].data) != hash:
            raise Conflict(
                "different-game", f"record {seq} in the file is not the one that the store had"
            )
