"""Error codes, read from the installed source, since no one run meets them all."""

import ast
import re
from importlib import import_module
from pathlib import Path

_LAYERS = ["events", "aggregate", "projections", "services", "cli"]
_CODE = re.compile(r"[a-z]+(-[a-z0-9]+)*")
# Besides the errors, these take a code as their first piece of text.
_OTHER_CARRIERS = {"Failure", "Note", "fault", "problem"}


def raised():
    """The codes that are written out where an error, a problem or an audit's note is made."""
    nodes = list(_nodes())
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    errors, known = {"LittleTownError"}, set()
    while errors != known:
        known = set(errors)
        errors |= {each.name for each in classes if known & set(map(_last_name, each.bases))}
    codes = set()
    for node in nodes:
        if isinstance(node, ast.Call) and _last_name(node.func) in errors | _OTHER_CARRIERS:
            texts = [each.value for each in node.args[:2] if _is_text(each)]
            codes |= set(filter(_CODE.fullmatch, texts[:1]))
    return codes


def string_literals():
    """Every string in the source, so that a code may move into a table or a constant."""
    return {node.value for node in _nodes() if _is_text(node)}


def _nodes():
    for layer in _LAYERS:
        for path in Path(import_module(f"littletown.{layer}").__file__).parent.rglob("*.py"):
            yield from ast.walk(ast.parse(path.read_bytes()))


def _last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def _is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)
