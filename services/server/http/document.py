"""The OpenAPI document."""

import re
from importlib.metadata import version
from typing import Any

import msgspec
from litestar import MediaType, Request
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme


class _Renderer(JsonRenderPlugin):
    def render(self, request: Request[Any, Any, Any], openapi_schema: dict[str, Any]) -> bytes:
        """Adds what Litestar leaves out: unknown fields are refused, and no body stands for {}."""
        schemas = openapi_schema["components"]["schemas"]
        operations = (each for path in openapi_schema["paths"].values() for each in path.values())
        bodies = [each["requestBody"] for each in operations if "requestBody" in each]
        for body in bodies:
            if shapes := _referred(body):
                body["required"] = any(schemas[name].get("required") for name in shapes)
        names = _referred(bodies)
        while names:
            schema = schemas[names.pop()]
            schema["additionalProperties"] = False
            names |= _referred(schema)
        return super().render(request, openapi_schema)


def _referred(part: object) -> set[str]:
    return set(re.findall(r"#/components/schemas/(\w+)", msgspec.json.encode(part).decode()))


def document() -> OpenAPIConfig:
    return OpenAPIConfig(
        title="littletown",
        version=version("littletown"),
        description="A referee for the board game Little Town. With no token you are a spectator.",
        path="/openapi.json",
        # Litestar's other renderers are pages that load scripts from someone else's server.
        render_plugins=[_Renderer(path="/", media_type=MediaType.JSON)],
        use_handler_docstrings=True,
        operation_id_creator=lambda handler, *_: handler.handler_name,
        components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
        security=[{}, {"token": []}],
    )
