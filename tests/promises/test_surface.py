"""A program that was written against a release finds all that it used."""

from typing import Annotated

import typer
from typer.main import get_command

from tests.promises import error_codes, surface
from tests.promises.releases import RELEASES


def test_there_is_a_release_to_test_against():
    assert "e7cc500" in map(str, RELEASES)


def test_a_releases_surface_is_still_there(release, tmp_path):
    found = surface.broken(release.read("surface.json"), surface.collect(release, tmp_path))
    assert not found, "\n".join(found)


def test_a_releases_error_codes_are_still_in_the_source(release):
    assert set(release.read("error-codes.json")) - error_codes.string_literals() == set()


def changes(add, old, new):
    before, after = surface.Surface(), surface.Surface()
    add(before, old)
    add(after, new)
    return surface.broken(before.as_json(), after.as_json())


def test_a_changed_signature_is_named():
    def after(new):
        return changes(lambda s, f: surface.add_signature(s, "load", f), lambda path, at=0: 0, new)

    assert after(lambda path, at=0, strict=False: 0) == []
    assert after(lambda path, at=0, *, strict: 0) == ["load now requires: strict"]
    assert after(lambda path, *, at=0: 0) == ["load has lost: at at position 2"]
    assert after(lambda path, at=1: 0) == ["load has lost: at defaults to 0"]
    assert "load has lost: path by keyword" in after(lambda file, at=0: 0)


def test_a_changed_command_is_named():
    def add(to, function):
        app = typer.Typer(add_completion=False)
        app.command()(function)
        surface.add_command(to, "export", get_command(app))

    def old(game: str, output: Annotated[str, typer.Option("--output", "-o")] = ""): ...
    def new(game: str, format: str, output: str = "", force: bool = False): ...

    assert changes(add, old, new) == [
        "export has lost: -o VALUE",
        "export now requires: argument 2",
    ]


def test_a_changed_route_is_named():
    def document(path, *fields, required=()):
        schema = {"properties": {name: {"type": "string"} for name in fields}, "required": required}
        body = {"content": {"application/json": {"schema": schema}}}
        return {"paths": {path: {"post": {"requestBody": body, "responses": {}}}}}

    def after(new):
        return changes(surface.add_routes, document("/{id}", "move"), new)

    assert after(document("/{game}", "move", "at")) == []
    assert after(document("/{id}/moves", "move")) == ["POST /{} is gone"]
    assert after(document("/{id}", "at", required=["at"])) == [
        "POST /{} has lost: body.move: string",
        "POST /{} body now requires: at",
    ]
