"""What is stored: moves, facts, records, their notation and their canonical bytes."""

from littletown.events.errors import (
    Conflict,
    DamagedLog,
    Forbidden,
    IllegalMove,
    InvalidInput,
    InvalidMove,
    LittleTownError,
    NewerFormat,
    NotFound,
    Unreachable,
)
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.events.records import Receipt, Record

__all__ = [
    "Conflict",
    "DamagedLog",
    "Forbidden",
    "IllegalMove",
    "InvalidInput",
    "InvalidMove",
    "LittleTownError",
    "Move",
    "NewerFormat",
    "NotFound",
    "Receipt",
    "Record",
    "Unreachable",
    "parse_move",
]
