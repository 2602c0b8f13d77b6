"""A pack that a remote caller sent. Nothing in it can make the server open a file."""

from littletown.aggregate.packs.layers import BUILT_IN, builtin_layers, layered_pack, read_layer
from littletown.aggregate.packs.limits import AUTHORED
from littletown.aggregate.packs.model import Pack
from littletown.events.errors import InvalidInput, quoted
from littletown.events.goods import listed
from littletown.services.files.decoding import decode_text
from littletown.services.server.bodies import too_large

UPLOAD_BYTES = AUTHORED.size_bytes


def uploaded_pack(toml: bytes) -> Pack:
    if len(toml) > UPLOAD_BYTES:
        raise too_large(UPLOAD_BYTES)
    layer = read_layer(decode_text(toml), "the pack")
    if layer.extends is None:
        return layered_pack([layer])
    extended = layer.extends.strip().lower()
    if extended not in BUILT_IN:
        raise InvalidInput(
            "bad-pack",
            f"an uploaded pack can extend only a built-in one ({listed(list(BUILT_IN))}), "
            f"not {quoted(layer.extends)}",
        )
    return layered_pack([*builtin_layers(extended), layer])
