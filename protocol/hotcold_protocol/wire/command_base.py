"""What every command has in common, whether it is for a match or for a tournament."""

from typing import Annotated

from msgspec import Meta, Struct

from hotcold_protocol.wire.vocabulary import Integer, tag

Short = Annotated[str, Meta(max_length=128)]


class BaseCommand(
    Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="type",
    tag=tag,
):
    id: Integer | None = None
