"""What an operator can set for a node, with the defaults."""

from msgspec import Struct

from hotcold_protocol.client.address import DEFAULT_PORT
from hotcold_server.players.blocked_words import BlockedWords


class Config(Struct, frozen=True):
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    commands_per_second: float = 50
    max_sockets: int = 16_000
    allowed_origins: tuple[str, ...] = ()
    retention_days: int | None = None
    archive_after: float = 3600
    blocked_words: BlockedWords = BlockedWords()
