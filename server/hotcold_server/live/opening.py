"""Bringing new matches into the log. Each is safe to ask for twice, and from two nodes at once."""

from itertools import count

from msgspec.structs import replace

from hotcold_protocol.rules import openings
from hotcold_protocol.rules.clock import DAY_MS
from hotcold_protocol.rules.codes import match_code
from hotcold_protocol.rules.decide import CODE_TAKEN, OfferRematch, Open, SeatPlayer
from hotcold_protocol.rules.fairness import draw_secret
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits
from hotcold_server.live.match import LiveMatch
from hotcold_server.live.matches import Matches
from hotcold_server.store import keys
from hotcold_server.store.scripts import Script
from hotcold_server.store.shards import Call, Shards

_ADMIT = Script("admit")
_OPENING_MS = 10_000
"""A match that was admitted this recently may not have its stream yet."""


async def open_match(
    matches: Matches, sender: Player, opening: openings.Opening, counted: bool = False
) -> LiveMatch:
    """The match of this opening, new or found. A `counted` one is among the sender's open ones."""
    for attempt in count():
        code = match_code(opening.hidden.origin, attempt)
        if counted:
            await _admit(matches, sender.id, code)
        # Only now: a match that is idle during a wait may be dropped.
        match = matches.get(code)
        try:
            await match.ask(sender, Open(match.code, opening))
            break
        except Refusal as refusal:
            if refusal.code != CODE_TAKEN:
                raise
    return match


async def rematch(matches: Matches, asker: Player, last: LiveMatch) -> LiveMatch:
    state = await last.current()
    # The next match exists before anyone is pointed to it.
    following = await open_match(matches, asker, openings.rematch(state, asker.id))
    await last.ask(asker, OfferRematch(following.code))
    if asker.id in state.seats:
        try:
            await following.ask(replace(asker, name=state.own_name(asker.id)), SeatPlayer())
        except Refusal as refusal:
            # One who comes too late for a seat is still told where the others went.
            if refusal.code != "match_full":
                raise
    return following


async def daily(matches: Matches, player: Player, token: str) -> LiveMatch:
    day = matches.clock() // DAY_MS
    drawn = draw_secret(openings.daily_settings(), matches.draw)
    secret = await daily_secret(matches.log.shards, day, drawn)
    return await open_match(matches, player, openings.daily(player, token, day, secret))


async def daily_secret(shards: Shards, day: int, proposed: int) -> int:
    """The day's number: the first that any node proposed."""
    key = keys.key(keys.LOBBY, "daily", day)
    earlier = await shards.ask(keys.LOBBY, ("SET", key, proposed, "NX", "GET", "PX", 2 * DAY_MS))
    return proposed if earlier is None else int(earlier)


async def _admit(matches: Matches, player: str, code: str) -> None:
    shards, now, tag = matches.log.shards, matches.clock(), keys.partition(player)
    key = keys.key(tag, "open", player)
    admit = _ADMIT([key], code, now, limits.OPEN_MATCHES, 2 * DAY_MS)
    listed = await shards.ask(tag, admit)
    if listed == 1:
        return
    # A match's end does not reach into this key, which is in another slot, so it is pruned here.
    since = {code.decode(): float(at) for code, at in zip(listed[::2], listed[1::2], strict=True)}
    calls: list[Call] = []
    for other in since:
        place = keys.partition(other)
        calls.append((place, ("ZSCORE", keys.index(place, "deadlines"), other)))
        calls.append((place, ("EXISTS", keys.stream(other))))
    facts = await shards.ask_all(calls)
    finished = [
        other
        for other, wake, exists in zip(since, facts[::2], facts[1::2], strict=True)
        if wake is None and (exists or now - since[other] > _OPENING_MS)
    ]
    if finished:
        await shards.ask(tag, ("ZREM", key, *finished))
    if await shards.ask(tag, admit) != 1:
        raise Refusal(
            "limit_reached",
            f"You have {limits.OPEN_MATCHES} unfinished matches. Finish or leave one first.",
        )
