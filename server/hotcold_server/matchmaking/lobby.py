"""What nodes share before a match exists: pairings, the daily number, and each player's count of
unfinished matches."""

import secrets
from typing import Literal

from msgspec import Struct

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import BotLevel
from hotcold_server.players.bans import Bans
from hotcold_server.redis import keys
from hotcold_server.redis.expiry import keep_until
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards, as_dict

WAITER_LEASE_MS = 1000
"""A player who waits for a rival is taken to be gone when their node has not asked for so long."""
PAIRING_MS = 10 * 60 * 1000
"""How long a pairing is remembered, which is longer than a quick match can last."""

_OPENING_MS = 10_000
"""A match that was admitted this recently may not have its stream yet."""
_COUNTED_MS = 2 * DAY_MS
"""A player's count is kept this long after they opened a match, and while one is unfinished."""
_ADMIT, _PAIR = Script(__name__, "admit"), Script(__name__, "pair")


def _pair_keys(rush: bool) -> list[str]:
    """Those who want a Rush wait in a queue of their own."""
    waiting = "waiting_rush" if rush else "waiting"
    return [keys.key(keys.LOBBY, name) for name in (waiting, "pairings", "paired_at")]


class _Seeking(Struct, omit_defaults=True):
    player: str
    ticket: str
    """Names the pairing, if this call makes one."""
    now: int
    lease_ms: int
    pairing_ms: int
    spent: str = ""
    with_bot: BotLevel | None = None
    stop: bool = False
    listed: bool = False


class Lobby:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def pair(
        self,
        player: str,
        now: int,
        spent: str,
        bot: BotLevel | None,
        rush: bool = False,
        listed: bool = False,
    ) -> str | None:
        """The player's pairing, as `TICKET[+rush][+listed][:BOT]`, or None while they wait.

        `spent` is a pairing whose match is over for this player, and is not to be given again.
        """
        if await Bans(self._shards).among([player]):
            await self.stop_waiting(player, now, rush)
            raise Refusal("not_allowed", "This server's operator has barred you from quick match.")
        ticket = secrets.token_hex(16) + "+rush" * rush
        seeking = _Seeking(
            player, ticket, now, WAITER_LEASE_MS, PAIRING_MS, spent, bot, listed=listed
        )
        pairing = await self._shards.ask(keys.LOBBY, _PAIR(_pair_keys(rush), encode(seeking)))
        if not pairing:
            return None
        # Otherwise a failover could pair the rival again, after this player has taken a seat.
        await self._shards.confirm(keys.LOBBY)
        return str(pairing.decode())

    async def stop_waiting(self, player: str, now: int, rush: bool = False) -> None:
        seeking = _Seeking(player, "", now, WAITER_LEASE_MS, PAIRING_MS, stop=True)
        await self._shards.ask(keys.LOBBY, _PAIR(_pair_keys(rush), encode(seeking)))

    async def daily_secret(self, day: int, proposed: int) -> int:
        """The day's number: the first that any node proposed."""
        key = keys.key(keys.LOBBY, "daily", day)
        calls = keep_until(keys.LOBBY, key, (day + 2) * DAY_MS)
        calls.append((keys.LOBBY, ("SET", key, proposed, "NX", "GET")))
        *_, earlier = await self._shards.ask_all(calls, durable=True)
        return proposed if earlier is None else int(earlier)

    async def admit(
        self, player: str, code: str, now: int, most: int, among: Literal["open", "ranked"] = "open"
    ) -> bool:
        """Counts a match among the player's unfinished ones, unless they have `most` already. Their
        ranked games have a count of their own too."""
        tag = keys.partition(player)
        key = keys.key(tag, among, player)
        admit = _ADMIT([key], code, now, most)
        *_, listed = await self._shards.ask_all(
            [*keep_until(tag, key, now + _COUNTED_MS), (tag, admit)]
        )
        if listed == 1:
            return True
        # The append that ends a match cannot reach this key, which is in another slot. So finished
        # matches are taken out here, when their room is needed.
        since = {name: float(at) for name, at in as_dict(listed).items()}
        if finished := await self._finished(since, now):
            await self._shards.ask(tag, ("ZREM", key, *finished))
        return bool(await self._shards.ask(tag, admit) == 1)

    async def _finished(self, admitted_at: dict[str, float], now: int) -> list[str]:
        calls: list[Call] = []
        for code in admitted_at:
            tag = keys.partition(code)
            calls.append((tag, ("ZSCORE", keys.index(tag, "deadlines"), code)))
            calls.append((tag, ("EXISTS", keys.stream(code))))
            calls.append((tag, ("HEXISTS", keys.markers(tag), code)))
        facts = await self._shards.ask_all(calls)
        return [
            code
            for code, wake_at, exists, archived in zip(
                admitted_at, facts[::3], facts[1::3], facts[2::3], strict=True
            )
            if wake_at is None and (exists or archived or now - admitted_at[code] > _OPENING_MS)
        ]
