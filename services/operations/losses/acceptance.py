"""Gives lost messages up, on the record, so that play can go on from what is left."""

import secrets
from collections.abc import Sequence

from littletown.aggregate.game import procedure
from littletown.events.canonical import encode
from littletown.events.errors import DamagedLog, InvalidInput, NotFound, quoted
from littletown.events.limits import REASON_LENGTH
from littletown.events.player import PlayerRecord, TokenReplaced
from littletown.events.text import check_text
from littletown.services.operations.losses.clocks import end_lockouts, referees_time
from littletown.services.operations.losses.inspection import inspect
from littletown.services.operations.losses.remains import Remains
from littletown.services.store.broker import Journal
from littletown.services.store.broker.losses import Notice, owner
from littletown.services.store.broker.marks import CHAINED
from littletown.services.store.chain import mended_at
from littletown.services.store.directory import Directory
from littletown.services.store.players import PlayerChain

_NO_BOTS = b"{}"


async def accept_losses(journal: Journal, reason: str, only: Sequence[str] = ()) -> list[str]:
    """Accepts every loss, or those whose ids start with one of `only`. Says what became of each."""
    if not (reason := check_text(reason, "the reason", REASON_LENGTH)).strip():
        raise InvalidInput("bad-reason", "give a reason: it goes on the record")
    losses, found = journal.losses, await inspect(journal)
    subjects = _chosen(list(found.losses), only)
    outcomes = []
    now = await referees_time(journal)
    await end_lockouts(journal, subjects, now)
    # Tokens first, so that a game never opens while one that was replaced still works.
    for subject in sorted(subjects, key=lambda subject: subject.startswith("game.")):
        try:
            lines, outcome = await _ending(journal, subject, reason, now())
        except DamagedLog as error:
            outcomes.append(f"{owner(subject)}: {error}; restore a backup into an empty store")
            continue
        for line in lines:
            await journal.append_unguarded(subject, line)
        given_up = list(losses.held.get(subject, ()))
        await losses.tell(Notice([], given_up, [subject], reason, now()))
        await journal.read(subject)
        outcomes.append(f"{owner(subject)}: {outcome}")
    if found.gaps and not only:
        gaps = Notice(reason=reason, time=now(), store=losses.store, gaps=found.gaps)
        await losses.tell(gaps)
        outcomes.append("the gaps in the stream: given up")
    if outcomes:
        await Directory(journal).rebuild()
    return outcomes


def _chosen(subjects: list[str], only: Sequence[str]) -> list[str]:
    chosen: list[str] = []
    for start in only:
        ids = {subject: subject.rpartition(".")[2] for subject in subjects}
        matches = [subject for subject, id in ids.items() if start and id.startswith(start.lower())]
        if not matches:
            raise NotFound("no-such-loss", f"nothing with the id {quoted(start)} has lost records")
        if len({ids[subject] for subject in matches}) > 1:
            raise InvalidInput("ambiguous-game", f"several ids start with {quoted(start)}")
        chosen += matches
    return list(dict.fromkeys(chosen)) if only else subjects


async def _ending(journal: Journal, subject: str, reason: str, now: int) -> tuple[list[bytes], str]:
    """What to store on the subject, and what that means."""
    if subject.startswith(CHAINED):
        return await _log_ending(journal, subject, reason, now)
    kind = subject.partition(".")[0]
    if kind in ("seats", "operator"):
        # Their readers take a message that names no token for the end of them all.
        return [mended_at("")], "ended, since a lost message may have replaced one; issue new ones"
    lines = {"pack": [], "claim": [mended_at("")]}.get(kind, [_NO_BOTS])
    return lines, "given up"


async def _log_ending(
    journal: Journal, subject: str, reason: str, now: int
) -> tuple[list[bytes], str]:
    remains = await Remains.stored(journal, subject)
    chain, lines = remains.chain, []
    outcome = f"goes on from record {len(remains.records) - 1}" if remains.records else "is gone"
    if log := remains.open_game:
        lines.append(encode(log.draft(procedure.accepting_loss(log.table, reason), now)))
    elif isinstance(chain, PlayerChain) and (player := chain.found):
        nobodys = TokenReplaced(secrets.token_hex(32))
        record = PlayerRecord(player.id, player.seq + 1, now, "", player.head, nobodys)
        lines.append(encode(record))
        outcome += ", and needs a new token, since a lost record may have replaced theirs"
    for line in lines:
        await remains.add(line)
    # Even an unbroken log needs a new message: 2.9 can't find a subject's end until it has one.
    if chain.damage or not lines:
        lines.append(mended_at(chain.head))
    return lines, outcome
