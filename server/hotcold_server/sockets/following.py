"""The handlers for finding and following matches: rooms, stages, view links, calls and TV."""

import secrets
from typing import cast

from msgspec import Raw

from hotcold_protocol.rules.decide import GrantView, no_such_match
from hotcold_protocol.rules.game.clues import reaches
from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.rules.room import sharing
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Ok, Refusal
from hotcold_protocol.wire.stage import Stage
from hotcold_server.matches.feeds.crowd import Crowds
from hotcold_server.matches.feeds.room import RoomFeeds
from hotcold_server.matches.feeds.stage import Stages
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.registry import Matches
from hotcold_server.matches.subscribers import Subscription
from hotcold_server.matchmaking.tv import Tv
from hotcold_server.sockets.caller import Caller
from hotcold_server.yours.calls import CallFeeds
from hotcold_server.yours.lists import Lists

FollowCommand = (
    c.FollowRoom
    | c.FollowStage
    | c.GetStage
    | c.ShareView
    | c.React
    | c.GetOpen
    | c.GetTv
    | c.FollowCalls
    | c.DismissCall
)


class Following:
    def __init__(
        self,
        matches: Matches,
        lists: Lists,
        calls: CallFeeds,
        crowds: Crowds,
        room_feeds: RoomFeeds,
        stages: Stages,
        tv: Tv,
    ) -> None:
        self._matches, self._lists, self._calls, self._crowds = matches, lists, calls, crowds
        self._room_feeds, self._stages, self._tv = room_feeds, stages, tv

    async def handle(self, caller: Caller, command: FollowCommand) -> Ok:
        match command:
            case c.FollowRoom():
                match, subscription, state = _subscribed(caller, command.match)
                self._crowds.of(match).follow(subscription)
                await self._room_feeds.of(match).follow(subscription, command.invitation)
                return Ok(0, bands=reaches(state.settings))
            case c.FollowStage():
                match, subscription, _ = _subscribed(caller, command.match)
                # The first stage is sent later. Waiting for it would hold up this socket's guesses.
                self._stages.of(match).follow(subscription)
                return Ok(0)
            case c.GetStage():
                state = await self._matches.get(command.match).current()
                # It is JSON already, and goes into the reply as it is.
                return Ok(
                    0, stage=cast(Stage, Raw(await self._stages.finished(state, command.round)))
                )
            case c.ShareView():
                return await self._share_view(caller, command)
            case c.React():
                return self._react(caller, command)
            case c.GetOpen():
                return await self._lists.open(caller.player.id)
            case c.FollowCalls():
                caller.follow_calls(self._calls)
                return Ok(0)
            case c.DismissCall():
                await self._calls.dismiss(caller.player.id, command.call)
                return Ok(0)
            case c.GetTv():
                # Only a match that the socket follows, or this would tell which codes exist.
                followed = caller.subscriptions.get(read_code(command.showing or ""))
                showing = followed[0].history.state if followed else None
                code, replay = await self._tv.choose(command.skip, showing)
                return Ok(0, code, replay=replay)

    async def _share_view(self, caller: Caller, command: c.ShareView) -> Ok:
        player, token = caller.player, caller.token
        key = sharing.new_key(player.id, token, secrets.token_hex(8))
        state = await self._matches.get(command.match).execute(player, GrantView(key))
        if link := sharing.link_for(state, player.id, token):
            return Ok(0, view=link)
        raise Refusal("not_allowed", "Your view link ended as soon as it was made.")

    def _react(self, caller: Caller, command: c.React) -> Ok:
        match, _, state = _subscribed(caller, command.match)
        player = caller.player.id
        if not state.settings.takes_reactions:
            raise Refusal("not_allowed", "The host has turned reactions off.")
        if state.removed(player):
            raise Refusal("not_allowed", "The host has removed you from this room.")
        caller.spend_reaction()
        named = state.seated(player) or player == state.host
        self._crowds.of(match).react(command.reaction, player if named else None)
        return Ok(0)


def _subscribed(caller: Caller, code: str) -> tuple[LiveMatch, Subscription, Match]:
    if code not in caller.subscriptions:
        raise Refusal("not_allowed", "That needs a subscription: watch or join the match first.")
    match, subscription = caller.subscriptions[code]
    if match.history.state is None:
        raise no_such_match()
    return match, subscription, match.history.state
