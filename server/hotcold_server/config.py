"""What an operator can set for a node, with the defaults."""

import re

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

    @property
    def origins(self) -> set[str]:
        """The allowed origins as browsers write them: in lower case, with no path or usual port."""
        bare = (re.sub(r"(://[^/?#]*).*", r"\1", one.lower()) for one in self.allowed_origins)
        return {re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", one) for one in bare}
