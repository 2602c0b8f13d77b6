"""What must hold once the faults are over. Each check gives the ways in which it does not."""

from collections import Counter, defaultdict

from littletown.events.canonical import digest
from littletown.events.errors import LittleTownError
from littletown.events.records import PLAYER, Moved, Outage, TimedOut
from littletown.projections.summary import summary
from littletown.services.audit import audit
from littletown.services.client.blocking import Client
from littletown.services.files.exports import write_export
from littletown.services.referee.timekeeper import SILENCE_MS
from littletown.services.referee.writer import command_id
from littletown.services.store.directory import Directory
from tests.deployed import replica
from tests.faults.site import Stuck, wait_for
from tests.services.store.directory.rows import stored_rows

# For a write that was on its way as an outage began, and for referees who read time a little apart.
_SLACK_SECONDS = 0.6


async def stored_logs(referee, problems):
    """Every game, as a referee with nothing cached reads it."""
    logs = {}
    for subject in await referee.journal.subjects("game.*"):
        try:
            log = await referee.settle(subject.removeprefix("game."))
            logs[log.id] = log
        except LittleTownError as error:
            problems["unreadable"].append(str(error))
    return logs


def check_moves(logs, attempts, problems):
    stored = defaultdict(list)
    for log in logs.values():
        for record, line in zip(log.records, log.lines, strict=True):
            if isinstance(record.body, Moved) and record.actor.startswith(PLAYER):
                stored[log.id, record.command].append((record.seq, digest(line), record.body.move))
    asked = [((a.game, command_id(a.player, a.key)), a) for a in attempts]
    for name, attempt in asked:
        found, receipt = stored.get(name, []), attempt.receipt
        if len(found) > 1:
            problems["doubled"].append(f"{attempt}: {found}")
        elif receipt and found != [(receipt.seq, receipt.hash, attempt.move)]:
            problems["lost"].append(f"{attempt}: {found}")
        elif found and not receipt:
            problems["refused but stored"].append(f"{attempt}: {found}")
    for name in stored.keys() - dict(asked).keys():
        problems["never asked for"].append(f"{name}: {stored[name]}")


def check_clocks(logs, players, outages, problems):
    """No move or time-out is charged more time than its table had, by the table's own watch.

    That is the time from sending the move before it to sending the one after, less the outages.
    """
    outages = [(since, until) for since, until in outages if until - since > SILENCE_MS / 1000]
    for game, sent in players.sent.items():
        if game not in logs or not logs[game].table.clock:
            continue
        charges = list(_charges(logs[game]))
        if game in players.late and not (charges and isinstance(charges[-1][0].body, TimedOut)):
            problems["surprise"].append(f"game {game} refused a move as stale, with no time-out")
        for number, (record, charged) in enumerate(charges):
            # A time-out may come after the table has left.
            if number + 2 >= len(sent) and game not in players.late:
                break
            start, end = sent[number], sent[min(number + 2, len(sent) - 1)]
            away = sum(max(0, min(end, until) - max(start, since)) for since, until in outages)
            if charged > end - start - away + _SLACK_SECONDS:
                kind = "unfair time-out" if isinstance(record.body, TimedOut) else "lost time"
                problems[kind].append(
                    f"game {game}, record {record.seq}: charged {charged:.1f} s "
                    f"of {end - start:.1f}, with an outage of {away:.1f}"
                )


def _charges(log):
    """Each move up to the first time-out, and that, with the seconds that the clock ran for it."""
    charged, last, deadline = 0, 0, None
    for record, table in log.steps():
        body = record.body
        if deadline is not None:
            stopped = body.since if isinstance(body, Outage) else record.time
            charged += max(0, min(stopped, deadline) - last)
        if isinstance(body, Moved | TimedOut):
            yield record, charged / 1000
            charged = 0
        if isinstance(body, TimedOut):
            return
        last, deadline = record.time, table.deadline


def count_records(logs, kind):
    return sum(isinstance(record.body, kind) for log in logs.values() for record in log.records)


def check_audits(logs, players, key, problems):
    receipts = defaultdict(set)
    for attempt in players.attempts:
        if attempt.receipt:
            receipts[attempt.game].add(attempt.receipt)
    for game in set(players.games) - logs.keys():
        problems["lost"].append(f"the whole of game {game}")
    for game, log in logs.items():
        # A game whose creation went unanswered was never played, and so has no seal.
        keys = [key] if game in players.games else []
        if receipts[game] and not log.table.keys:
            problems["unsigned"].append(f"game {game}")
        report = audit(write_export(log), receipts=receipts[game], keys=keys)
        if not report.ok or set(report.receipts) != receipts[game]:
            problems["failed audit"].append(f"game {game}: {report.failure}")


def check_feeds(logs, feeds, problems):
    for game, heard in feeds.items():
        if game in logs and heard != list(range(len(logs[game].lines))):
            problems["feed"].append(f"game {game} has {len(logs[game].lines)} records: {heard}")


async def check_directory(referee, logs, site, problems):
    directory = Directory(referee.journal)
    with Client(site.urls, site.operator) as client:
        listed = sorted(client.games(), key=lambda row: row.game)
    wanted = [summary(logs[game]) for game in sorted(logs)]
    if listed != wanted:
        odd = [row.game for row in (*listed, *wanted) if row not in listed or row not in wanted]
        problems["directory"].append(f"the list differs from the logs in {odd}")
    before = await stored_rows(referee.journal)
    await directory.rebuild()
    if differences := before.items() ^ (await stored_rows(referee.journal)).items():
        problems["directory"].append(f"a rebuild differs in {sorted(dict(differences))}")


def check_replicas(servers, problems):
    def states():
        found = [replica(server)["state"] for server in servers]
        return {(state["last_seq"], state["messages"], state["bytes"]) for state in found}

    try:
        wait_for("the replicas to agree", lambda: len(states()) == 1, seconds=30)
    except Stuck:
        problems["replicas"].append(f"their last positions, counts and sizes differ: {states()}")


async def count_strays(journal, logs):
    """Messages that are no part of their game's log."""
    counts = Counter(await journal.subjects("game.*"))
    return sum(counts[f"game.{game}"] - len(log.lines) for game, log in logs.items())
