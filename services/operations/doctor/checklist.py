"""All the checks, in the order in which one depends on another."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace

from littletown.events.errors import LittleTownError, Unreachable
from littletown.events.records import Receipt
from littletown.services.audit.keys import existing_public_keys
from littletown.services.operations.doctor.finding import Finding, finding_of
from littletown.services.operations.doctor.losses import check_losses
from littletown.services.operations.doctor.machine import check_data_dir, check_key, check_privacy
from littletown.services.operations.doctor.records import check_games, check_recent
from littletown.services.operations.doctor.servers import check_gaps, check_ports, check_servers
from littletown.services.operations.doctor.trials import try_play
from littletown.services.operations.losses import present_receipts
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal


async def examine(
    settings: Settings,
    *,
    games: bool = False,
    write: bool = False,
    receipts: Sequence[Receipt] = (),
) -> AsyncIterator[Finding]:
    """With `games`, it also audits all that is stored. It writes no record and makes no key.

    With `write`, it adds a probe to the journal, which alone shows a stream that is frozen.
    A loss that it finds, or that one of the `receipts` proves, is noted there for all referees.
    """
    for finding in (*check_data_dir(settings), *check_key(settings)):
        yield finding
        if (finding.level, finding.code) == ("problem", "bad-data-dir"):
            return
    try:
        async with open_journal(settings) as journal:
            condition = await journal.condition()
            # It says which gaps are dealt with. If it fails, `check_losses` says why.
            with suppress(LittleTownError):
                await journal.losses.survey()
            for finding in (
                *check_servers(condition, journal.losses.gaps_dealt_with),
                *await check_gaps(journal, condition),
                *check_privacy(settings),
                *await _check_each_server(settings),
                *await check_recent(journal, existing_public_keys(settings.data_dir)),
            ):
                yield finding
            await present_receipts(journal, receipts, existing_public_keys(settings.data_dir))
            async for finding in check_losses(journal, thorough=games):
                yield finding
            async for finding in try_play(journal, write=write):
                yield finding
            if games:
                async for finding in check_games(journal):
                    yield finding
    except LittleTownError as error:
        yield finding_of(error)
        if isinstance(error, Unreachable) and len(settings.servers) > 1:
            for finding in await check_ports(settings.servers):
                yield finding


async def _check_each_server(settings: Settings) -> list[Finding]:
    """A mistyped URL goes unnoticed for as long as another one works."""
    findings = []
    login = settings.login.get
    alone = replace(
        settings,
        nats_user=login("user"),
        nats_password=login("password"),
        nats_token=login("token"),
    )
    for url in settings.servers if len(settings.servers) > 1 else ():
        try:
            async with open_journal(replace(alone, nats_url=url)):
                pass
        except LittleTownError as error:
            findings.append(Finding("problem", "server-away", str(error)))
    return findings
