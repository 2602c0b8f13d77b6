"""Checks of the NATS servers and the stream."""

import asyncio
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from littletown.events import limits
from littletown.events.goods import counted
from littletown.services.operations.doctor.finding import Finding, size_text
from littletown.services.store.broker import Journal
from littletown.services.store.broker.condition import Condition
from littletown.services.store.broker.replicas import find_gaps
from littletown.services.store.broker.versions import known_fault, version_text

_NEARLY_FULL = 0.8
_FULL = 0.95
_CONNECT_SECONDS = 3


async def check_ports(urls: Sequence[str]) -> list[Finding]:
    """Which servers are gone, when too few are left for the stream to say."""
    listening = await asyncio.gather(*map(_listens, urls))
    return [
        Finding("unreachable", "server-away", f"{url} takes no connection")
        for url, found in zip(urls, listening, strict=True)
        if not found
    ]


async def _listens(url: str) -> bool:
    parts = urlsplit(url)
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            _, writer = await asyncio.open_connection(parts.hostname, parts.port)
    except (OSError, UnicodeError):
        return False
    writer.close()
    return True


def check_servers(condition: Condition, gaps_dealt_with: int = 0) -> Iterator[Finding]:
    """A stream keeps its gaps for ever, even those that the operator has mended or accepted."""
    version = version_text(condition.version)
    if fault := known_fault(condition.version, condition.replicas):
        yield Finding("problem", *fault)
    elif condition.version >= (2, 10):
        yield Finding("ok", "nats", f"nats-server {version} answers")
    else:
        yield Finding(
            "warning",
            "old-nats",
            f"nats-server {version} answers, but a power cut can lose its last two minutes; "
            "use 2.10 or later for an event that matters",
        )
    if condition.max_payload <= limits.PACK_BYTES:
        yield Finding(
            "warning",
            "small-payload",
            f"messages of over {size_text(condition.max_payload)} are refused, "
            "which the largest packs are; set `max_payload: 4MB`",
        )
    yield from _check_replicas(condition)
    yield from _check_room(condition)
    if (lost := condition.lost - gaps_dealt_with) > 0:
        yield Finding(
            "problem",
            "entries-lost",
            f"the server has dropped {lost:,} of the stream's entries as damaged; "
            "`littletown doctor --games` says which games had them",
        )


def _check_replicas(condition: Condition) -> Iterator[Finding]:
    if condition.absent:
        yield Finding(
            "problem",
            "replica-away",
            f"the replica on {', '.join(sorted(condition.absent))} doesn't answer; "
            f"play stops unless more than half of the {condition.replicas} are up",
        )
    elif condition.behind:
        yield Finding(
            "warning",
            "replica-behind",
            f"the replica on {', '.join(sorted(condition.behind))} is catching up; "
            "stop no other server until it has, or play may stop too",
        )
    elif condition.clustered and condition.replicas < 3:
        yield Finding(
            "warning",
            "few-replicas",
            "the stream has fewer than 3 replicas, so losing one server can stop play; "
            "run `nats stream edit LITTLETOWN --replicas 3`",
        )
    elif condition.clustered:
        yield Finding("ok", "replicas", f"all {condition.replicas} replicas answer")


async def check_gaps(journal: Journal, condition: Condition) -> list[Finding]:
    if condition.replicas == 1 or condition.absent or journal.on_old_cluster():
        return []
    gaps = await find_gaps(journal.link, condition.replicas)
    written = await journal.end() - condition.entries - condition.lost
    return list(gap_findings(gaps, condition, written))


def gap_findings(gaps: dict[str, int], condition: Condition, written: int) -> Iterator[Finding]:
    """A gap that every replica may have is left to `entries-lost`, since no copy would mend it.

    The leader's gap is its own if another replica surely has a smaller one. But the messages
    `written` during the check can hide as much of a gap, and a replica that is behind all of it.
    """
    current = (gap + written for server, gap in gaps.items() if server not in condition.behind)
    shared = min([condition.lost, *current])
    damaged = {server: gap for server, gap in sorted(gaps.items()) if gap > shared}
    for server, gap in damaged.items():
        yield Finding(
            "problem",
            "replica-gap",
            f"the replica on {server} lacks at least {counted(gap, 'message')}, and won't fetch "
            "what it lacks; while all other servers are up, stop that one, empty its JetStream "
            "folder and start it again, and let it catch up before you stop another",
        )
    if len(gaps) < condition.replicas:
        yield Finding(
            "warning",
            "replica-unchecked",
            f"only {len(gaps)} of the {condition.replicas} replicas could be checked for gaps; "
            "try again, and see that the account has room for one more consumer",
        )
    elif not damaged and not condition.lost:
        yield Finding("ok", "replica-gaps", "no replica shows a gap")


def _check_room(condition: Condition) -> Iterator[Finding]:
    held = f"the stream holds {condition.entries:,} entries in {size_text(condition.size)}"
    fullness = condition.fullness or 0
    if fullness < _NEARLY_FULL:
        yield Finding("ok", "stream", held)
    else:
        text = f"{held}, {fullness:.0%} of its limit; raise that, since moves are refused at it"
        if fullness < _FULL:
            yield Finding("warning", "store-nearly-full", text)
        else:
            yield Finding("problem", "store-full", text)
