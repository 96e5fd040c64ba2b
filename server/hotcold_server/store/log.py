"""The log: one stream a match, appended to only at the head that the caller expects."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from msgspec import Struct

from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import UNREADABLE, decode_event, encode
from hotcold_protocol.wire.events import Event, MatchCreated
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.reports import Listing
from hotcold_protocol.wire.vocabulary import LOG_VERSION
from hotcold_server.store import keys
from hotcold_server.store.scan import every_key
from hotcold_server.store.scripts import Script, Word
from hotcold_server.store.shards import Call, Shards, Unavailable

PAGE = 2000

_APPEND, _DUE, _EXPIRE = Script("append"), Script("due"), Script("expire")

Step = tuple[Event, Match]
"""An event, and the state just after it."""


class Damaged(Refusal):
    """A stream holds something that is not this match's next event."""

    def __init__(self, code: str, why: str) -> None:
        super().__init__("damaged", f"The stored log of match {code} cannot be read: {why}.")


class Indexes(Struct, omit_defaults=True, gc=False):
    """A match's place in its partition's indexes. What is None is taken out of that index."""

    code: str
    deadlines: str
    live: str
    newest: str
    outbox: str
    ended: str
    wake: int | None = None
    listing: str | None = None
    created_at: int | None = None
    ended_at: int | None = None


class Append(Struct, omit_defaults=True, gc=False):
    """`count` events to follow `head`. With none, it only checks the head."""

    stream: str
    head: str
    count: int
    listening: bool = False
    index: Indexes | None = None


Request = tuple[str, Append, Sequence[Event]]
"""A partition, an append in it, and the events."""

Result = Literal["accepted", "rolled_back", "damaged"] | list[bytes] | Unavailable
"""What came of an append. A list means that the head had moved on, by these events."""


def head_of(last: Event | Match | None) -> str:
    """A stream entry's id. With the time in it, a log that rolled back and grew again differs."""
    return f"{last.seq}-{last.at}" if last else ""


def entries(events: Iterable[Event]) -> list[Word]:
    words: list[Word] = []
    for event in events:
        words += (f"{event.seq}-{event.at}", encode(event))
    return words


def indexes(code: str, state: Match | None, wake: int | None, just_ended: bool = False) -> Indexes:
    tag = keys.partition(code)
    names: tuple[keys.Index, ...] = ("deadlines", "live", "newest", "outbox", "ended")
    deadlines, live, newest, outbox, ended = (keys.index(tag, name) for name in names)
    listed = state and state.settings.public and not state.ended
    listing = encode(_listing(state)).decode() if state and listed else None
    ended_at = state.ended.at if state and state.ended and just_ended else None
    created_at = state.created.at if state and listed else None
    return Indexes(
        code, deadlines, live, newest, outbox, ended, wake, listing, created_at, ended_at
    )


def _listing(state: Match) -> Listing:
    joinable = not (why_no_seat(state) or state.locked or state.settings.invite_only)
    round = state.round.number if state.round else 0
    return Listing(
        state.code, state.created.at, state.settings, len(state.present), round, joinable
    )


def read_steps(code: str, state: Match | None, stored: Iterable[bytes]) -> list[Step]:
    """Stored events that follow `state`, checked and folded."""
    steps = []
    for payload in stored:
        seq = state.seq + 1 if state else 1
        try:
            event = decode_event(payload)
            if event.seq != seq or event.match != code:
                raise ValueError
            state = evolve(state, event)
        except (*UNREADABLE, ValueError):
            raise Damaged(code, f"event {seq} is not as hotcold writes it") from None
        if isinstance(event, MatchCreated) and event.version > LOG_VERSION:
            raise Damaged(code, f"it is in format {event.version}, of a newer hotcold")
        steps.append((event, state))
    return steps


def is_last_page(missed: list[bytes]) -> bool:
    """Whether these events reach the head. A full page also counts the entry that it starts at."""
    return len(missed) < PAGE - 1


def _head_check(code: str, state: Match | None) -> Request:
    return keys.partition(code), Append(keys.stream(code), head_of(state), 0), ()


def _payloads(stream_entries: list[Any]) -> list[bytes]:
    return [fields[1] for _, fields in stream_entries]


class Log:
    def __init__(self, shards: Shards) -> None:
        self.shards = shards

    async def append(self, requests: Sequence[Request], durable: bool = True) -> list[Result]:
        """Carries out the appends: in one script call, or on a cluster one for each partition."""
        groups: defaultdict[str, list[int]] = defaultdict(list)
        for place, (tag, _, _) in enumerate(requests):
            groups[tag if self.shards.cluster else keys.LOBBY].append(place)
        calls = [
            self._append_call(tag, [requests[place] for place in places])
            for tag, places in groups.items()
        ]
        results: list[Result] = ["accepted"] * len(requests)
        replies = await self.shards.try_all(calls, durable)
        for places, reply in zip(groups.values(), replies, strict=True):
            for number, place in enumerate(places):
                if isinstance(reply, Unavailable):
                    results[place] = reply
                elif (result := reply[number]) != 1:
                    behind = result[0] == b"behind"
                    results[place] = _payloads(result[1]) if behind else result[0].decode()
        return results

    @staticmethod
    def _append_call(tag: str, requests: list[Request]) -> Call:
        touched: list[str] = []
        words: list[Word] = []
        for _, append, events in requests:
            touched.append(append.stream)
            if index := append.index:
                touched += (index.deadlines, index.live, index.newest, index.outbox, index.ended)
            words += entries(events)
        return tag, _APPEND(touched, encode([append for _, append, _ in requests]), PAGE, *words)

    async def read(self, codes: Sequence[str]) -> list[list[Step] | Damaged]:
        """Whole logs, as they stand. An unknown code's is empty."""
        logs: dict[str, list[Step] | Damaged] = {code: [] for code in codes}
        unfinished: dict[str, list[Step]] = {code: [] for code in codes}
        while unfinished:
            heads = {code: steps[-1][1] if steps else None for code, steps in unfinished.items()}
            checks = [_head_check(code, state) for code, state in heads.items()]
            for code, result in zip(heads, await self.append(checks, False), strict=True):
                if isinstance(result, Unavailable):
                    raise result
                try:
                    if result == "damaged":
                        raise Damaged(code, "its key is not a stream")
                    if result == "rolled_back":
                        unfinished[code] = []
                        continue
                    page = result if isinstance(result, list) else []
                    unfinished[code] += read_steps(code, heads[code], page)
                    if is_last_page(page):
                        logs[code] = unfinished.pop(code)
                except Damaged as damage:
                    logs[code] = damage
                    del unfinished[code]
        return [logs[code] for code in codes]

    async def replicated(self, states: Sequence[Match]) -> list[Match]:
        """Those of these states that the replicas asked for have, so no failover undoes them."""
        if not self.shards.replicas:
            return list(states)
        checks = [_head_check(state.code, state) for state in states]
        return [
            state
            for state, result in zip(states, await self.append(checks), strict=True)
            if result == "accepted" or isinstance(result, list)
        ]

    async def codes(self) -> list[str]:
        """Every stored match, found from the streams alone."""
        return sorted(map(keys.code_of, await every_key(self.shards, keys.ALL_STREAMS)))

    async def due(self, index: keys.Index, by: int, tags: Sequence[str] = ()) -> list[str]:
        """Matches whose time in a sorted index is `by` or earlier, on the shards that answer."""
        groups = self.shards.script_groups(tags or keys.PARTITIONS)
        calls = [
            (group[0], _DUE([keys.index(tag, index) for tag in group], by, 64)) for group in groups
        ]
        replies = await self.shards.try_all(calls)
        return [code.decode() for codes in replies if isinstance(codes, list) for code in codes]

    async def set_aside(self, code: str, until: int) -> None:
        """Stops waking and listing a match that cannot be read."""
        tag = keys.partition(code)
        wake = ("ZADD", keys.index(tag, "deadlines"), "XX", until, code)
        unlist = ("HDEL", keys.index(tag, "live"), code), ("ZREM", keys.index(tag, "newest"), code)
        await self.shards.ask_all([(tag, command) for command in (wake, *unlist)])

    async def counted(self, codes: Iterable[str]) -> None:
        """Takes matches out of the outbox, once the records have them."""
        tags = {code: keys.partition(code) for code in codes}
        await self.shards.ask_all(
            [(tag, ("ZREM", keys.index(tag, "outbox"), code)) for code, tag in tags.items()]
        )

    async def expire(self, ended_by: int) -> int:
        """Deletes some of the matches that had ended by then, and says how many."""
        calls = []
        for code in await self.due("ended", ended_by):
            tag = keys.partition(code)
            names = [keys.stream(code), keys.index(tag, "outbox"), keys.index(tag, "ended")]
            calls.append((tag, _EXPIRE(names, code)))
        return sum(await self.shards.ask_all(calls))
