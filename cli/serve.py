"""`serve` and `rebuild`."""

import gc
import os
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any

import typer

from littletown.cli import session
from littletown.events.goods import counted
from littletown.services.server.limits import SHORTEST_SAFE_TOKEN, Limits


def _limit(flag: str, help: str, least: int = 1) -> Any:
    variable = f"LITTLETOWN_{flag.removeprefix('--').replace('-', '_').upper()}"
    return typer.Option(
        flag,
        min=least,
        max=10**9,
        metavar="N",
        envvar=variable,
        help=help,
        rich_help_panel="Limits",
    )


def serve(
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The address to listen on. 0.0.0.0 lets other machines in."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    workers: Annotated[
        int,
        typer.Option(
            min=1,
            max=64,
            metavar="N",
            envvar="LITTLETOWN_WORKERS",
            help="Referee processes on this port, at most one for each core. Linux only.",
        ),
    ] = 1,
    open: Annotated[
        bool,
        typer.Option(
            "--open", envvar="LITTLETOWN_OPEN", help="Let visitors become players and start games."
        ),
    ] = False,
    public_url: Annotated[
        str,
        typer.Option(
            metavar="URL",
            envvar="LITTLETOWN_PUBLIC_URL",
            help="Where players reach this server, for their links.",
        ),
    ] = "",
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin",
            metavar="ORIGIN",
            envvar="LITTLETOWN_ALLOW_ORIGINS",
            help="Let this site's pages call the API (CORS). Give it once for each.",
        ),
    ] = None,
    rate: Annotated[int, _limit("--max-rate", "Requests a second for each caller.")] = Limits.rate,
    feeds: Annotated[int, _limit("--max-feeds", "Open feeds for each caller.")] = Limits.feeds,
    forks: Annotated[
        int,
        _limit("--max-forks", "Forks a minute from each address. With 0, only the operator's.", 0),
    ] = Limits.forks,
    players: Annotated[
        int, _limit("--max-players", "With --open: new players an hour from each address.")
    ] = Limits.players,
    games: Annotated[
        int, _limit("--max-games", "With --open: new games an hour from each address.")
    ] = Limits.games,
    connections: Annotated[
        int, _limit("--max-connections", "Open connections. A quarter are kept for players.")
    ] = Limits.connections,
    visitor_mb: Annotated[
        int, _limit("--max-visitor-mb", "Storage for all visitors' games and forks, in MB.", 0)
    ] = Limits.visitor_mb,
    cache_mb: Annotated[
        int, _limit("--cache-mb", "Memory for the cache of games in each worker, in MB.")
    ] = Limits.cache_mb,
) -> None:
    """Referee games for remote players, over HTTP and NATS, until Ctrl-C or SIGTERM."""
    import socket

    import structlog

    from littletown.services.operations.supervisor import supervise
    from littletown.services.operations.web_server import listen, serving, stop_signals, url_of
    from littletown.services.runtime.diagnostics import configure_logs
    from littletown.services.server.access import OperatorToken
    from littletown.services.server.siblings import Siblings
    from littletown.services.server.site import read_site

    configure_logs(default="info")
    logger, settings = structlog.get_logger(), session.settings()
    token = os.environ.get("LITTLETOWN_OPERATOR_TOKEN", "").strip() or None
    if token and len(token) < SHORTEST_SAFE_TOKEN:
        logger.warning(f"the operator's token has under {SHORTEST_SAFE_TOKEN} characters")
    if (room := _allow_many_connections() * workers) < connections:
        tell = logger.info if connections == Limits.connections else logger.warning
        tell(f"the limit on open files (ulimit -n) allows only {room:,} connections")
        connections = room
    limits = Limits(rate, feeds, forks, players, games, visitor_mb, cache_mb, connections)
    site = read_site(open, public_url, origins or [])

    async def work(
        listener: socket.socket, siblings: Siblings | None, ready: Callable[[], None]
    ) -> None:
        with stop_signals() as stopped:
            async with serving(
                settings,
                listener=listener,
                siblings=siblings,
                operator_token=token,
                limits=limits,
                site=site,
            ) as server:
                referee = server.service.referee
                if not token and (made := await OperatorToken(referee.journal).make()):
                    session.say(f"Operator token: {made}")
                    session.say("It is shown this once. `littletown token --operator` replaces it.")
                _collect_garbage_less()
                ready()
                logger.info("serving", url=server.url, key=referee.key.public)
                await stopped.wait()
                logger.info("stopping")

    def announce(url: str) -> None:
        session.say(f"Serving on {url}")

    if workers > 1:
        supervise(workers, host, port, lambda *given: _run(work(*given)), announce)
    else:
        with listen(host, port) as listener:
            _run(work(listener, None, lambda: announce(url_of(listener))))


def _run(work: Coroutine[None, None, None]) -> None:
    import asyncio

    try:
        from uvloop import new_event_loop
    except ImportError:
        asyncio.run(work)
    else:
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(work)


def _collect_garbage_less() -> None:
    """Requests leave few cycles, and each full collection walks every module and cached game."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


def _allow_many_connections() -> int:
    """Raises the limit on open files, often only 1,024, and gives the connections that fit."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if usual == resource.RLIM_INFINITY:
        return sys.maxsize
    with suppress(ValueError, OSError):
        wanted = 65536 if most == resource.RLIM_INFINITY else most
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, wanted), most))
    # The rest are for the store's files, and for connections that are being refused.
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 9 // 10


def rebuild() -> None:
    """Build the list of games again from their logs. It is safe while games are being served."""
    from littletown.services.store.directory import Directory

    data_dir = session.settings().data_dir
    count = session.with_referee(lambda referee: Directory(referee.journal, data_dir).rebuild())
    session.say(f"Rebuilt the list of games: {counted(count, 'game')}.")
