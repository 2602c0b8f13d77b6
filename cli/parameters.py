"""Two adjustments to Typer's parameters: a quicker start, and no Python types in the help.

Both use Typer's insides, so pyproject.toml bounds its version. Where the insides differ, as they
do before 0.29.5, Typer's own behaviour stays.
"""

from contextlib import suppress
from typing import Any

_PLAIN = (str, str | None, int, int | None)


class _PlainConverter:
    """Converts text, whole numbers and missing values, and leaves the rest to Typer.

    Typer converts every value with pydantic, whose import takes as long as all of `show`.
    """

    def __init__(self, typers_converter: Any) -> None:
        self._typers_converter = typers_converter

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        with suppress(AttributeError):
            if value is None and param.nargs == 1 and not param.multiple:
                return None
            if _is_plain(kind := param.type_descriptor):
                if type(value) is kind.annotation:
                    return value
                if value.isascii() and value.isdigit() and len(value) < 20:
                    return int(value)
        return self._typers_converter().coerce(value, param=param, ctx=ctx)


def _is_plain(kind: Any) -> bool:
    checked = kind.is_ranged or kind.is_path or kind.parameter_info.parser
    return kind.validation_annotation in _PLAIN and not checked


def adjust_parameters(command: Any) -> None:
    listed = command.get_params
    command.get_params = lambda ctx: [_adjusted(param) for param in listed(ctx)]


def _adjusted(param: Any) -> Any:
    if getattr(param, "is_flag", False):
        param.metavar = ""
    with suppress(AttributeError):
        if param.param_type_name == "argument" and not param.type_descriptor.is_choice:
            param.display_type_rich = lambda ctx: None
    if hasattr(param, "get_runtime_param") and "get_runtime_param" not in vars(param):
        converter = _PlainConverter(param.get_runtime_param)
        param.get_runtime_param = lambda: converter
    return param
