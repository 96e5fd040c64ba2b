"""What waits for one player, and the tournaments that are theirs. The docstrings are the protocol
reference."""

from msgspec import Struct

from hotcold_protocol.wire.vocabulary import tag


class Call(Struct, frozen=True, omit_defaults=True, gc=False):
    """Something that waits for you in a `match`, or else in a `tournament`, as a sentence in
    `text`. `until` is when its time runs out. `kind` is `table`, `challenge` (by `player`),
    `host`, `ready`, `rematch`, `started`, `away` or `race`, and more may come. One that
    `needs_answer` cannot be dismissed. One that is `over` only says what you missed, or what became
    of your own challenge, and is kept for a week."""

    id: str
    kind: str
    text: str
    at: int
    until: int | None = None
    match: str | None = None
    tournament: str | None = None
    player: str | None = None
    needs_answer: bool = False
    over: bool = False


class Calls(Struct, frozen=True, omit_defaults=True, tag_field="type", tag=tag):
    """All your calls, most urgent first, sent after `follow_calls`. It replaces the one before. It
    also comes when one of your matches or tournaments begins or ends, so that you need not poll
    `get_open`."""

    calls: tuple[Call, ...]


class OwnTournament(Struct, frozen=True, omit_defaults=True):
    """A tournament that you organise or have entered. `title` is its `name`, or else that of its
    `system`, with a later race's number. `at` is the time of its last event, or of its end. A
    finished one has your `rank` among the `ranked`, if you took part."""

    tournament: str
    at: int
    system: str
    title: str
    name: str | None = None
    organiser: bool = False
    entered: bool = False
    started: bool = False
    ended: bool = False
    rank: int | None = None
    ranked: int | None = None
