"""Diagnostics go to stderr: in words on a terminal, and as JSON lines anywhere else."""

import json
import logging
import os
import sys
from datetime import UTC, datetime

import msgspec
import structlog
from structlog.typing import EventDict, Processor

from littletown.events.errors import InvalidInput, quoted

_LEVELS = ("debug", "info", "warning", "error", "critical")
_LEVEL_OF = {"exception": "error", "warn": "warning"}
_encode = msgspec.json.Encoder(enc_hook=repr).encode


class _Stderr(logging.Handler):
    """Looks stderr up for each line, because a progress bar replaces it while it is drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            sys.stderr.write(self.format(record) + "\n")
        except Exception:
            self.handleError(record)


def _json_line(logger: object, level: str, fields: EventDict) -> str:
    """A JSON line in ASCII, so that it can't control a terminal. Most need no escaping.

    It does the work of four of structlog's processors, since every request has a line.
    """
    fields["level"] = _LEVEL_OF.get(level, level)
    fields["timestamp"] = now = datetime.now(UTC)
    if "exc_info" in fields:
        structlog.processors.format_exc_info(logger, level, fields)
    try:
        return _encode(fields).decode("ascii")
    except (UnicodeError, TypeError):
        fields["timestamp"] = msgspec.to_builtins(now)
        return json.dumps(fields, default=repr, separators=(",", ":"))


def configure_logs(level: str | None = None, *, default: str = "warning") -> None:
    """Log from `level` up; without one, from LITTLETOWN_LOG_LEVEL, and failing that `default`."""
    name = (level or os.environ.get("LITTLETOWN_LOG_LEVEL") or default).strip().lower()
    if name not in _LEVELS:
        raise InvalidInput(
            "bad-setting", f"the log level is one of {', '.join(_LEVELS)}, not {quoted(name)}"
        )
    threshold = logging.getLevelNamesMapping()[name.upper()]
    context: list[Processor] = [structlog.contextvars.merge_contextvars]
    rendering: list[Processor] = [_json_line]
    if sys.stderr.isatty():
        context += [
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
        ]
        # The default formatter prints local variables, and those hold tokens and hidden cards.
        rendering = [
            structlog.dev.ConsoleRenderer(
                colors=not os.environ.get("NO_COLOR"),
                exception_formatter=structlog.dev.plain_traceback,
                repr_native_str=True,
            )
        ]

    structlog.configure(
        processors=[*context, *rendering],
        wrapper_class=structlog.make_filtering_bound_logger(threshold),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    handler = _Stderr()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*context, structlog.stdlib.add_logger_name],
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    root = logging.getLogger()
    root.handlers = [*(h for h in root.handlers if not isinstance(h, _Stderr)), handler]
    root.setLevel(threshold)
    # The NATS client logs a traceback for faults that we report in a sentence.
    logging.getLogger("nats").setLevel(logging.DEBUG if name == "debug" else logging.CRITICAL)
