"""The handlers of a tournament's commands."""

from functools import partial
from typing import cast

from msgspec import Raw

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.wire.replies import Ok, Refusal
from hotcold_protocol.wire.stage import Stage
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_server.sockets.caller import Caller
from hotcold_server.tournaments.followers import Follower
from hotcold_server.tournaments.registry import Tournaments
from hotcold_server.tournaments.tournament import LiveTournament

MOST_FOLLOWED = 8


async def handle_tournament(
    tournaments: Tournaments, caller: Caller, command: c.TournamentCommand
) -> Ok:
    if isinstance(command, c.CreateTournament):
        return Ok(0, tournament=await tournaments.create(caller.player, caller.token, command))
    held = tournaments.get(command.tournament)
    code = read_code(command.tournament)
    # Each command first takes its turn in the tournament's queue, so they take effect in order.
    match command:
        case c.WatchTournament():
            await held.followers.names.read_newcomers(await held.current())
            if len({*caller.tournaments, code}) > MOST_FOLLOWED:
                raise Refusal(
                    "limit_reached",
                    f"A socket follows at most {MOST_FOLLOWED} tournaments. Unwatch one first.",
                )
            held.list_for(caller.player.id)
            if not caller.gone:
                held.followers.add(Follower(caller.reader, caller.player.id, command.board))
                caller.tournaments[code] = partial(held.followers.remove, caller.reader)
        case c.GetHunts():
            made, names = await tournaments.races.hunts(caller.player.id, command)
            # It is JSON already, and goes into the reply as it is.
            return Ok(0, stage=cast(Stage, Raw(made)), names=names)
        case c.GetProgress():
            return Ok(0, progress=await tournaments.races.progress(caller.player.id, code))
        case c.RaceAgain():
            following = await tournaments.races.again(caller.player, code)
            held.followers.bring_up_to_date(caller.reader)
            return Ok(0, tournament=following)
        case c.Enter():
            held = await _enter(tournaments, caller, held)
            code = held.code
        case c.UnwatchTournament():
            try:
                await held.current()
            finally:
                caller.tournaments.pop(code, lambda: None)()
        case _:
            await held.followers.names.read_newcomers(await held.execute(caller.player, command))
    held.followers.bring_up_to_date(caller.reader)
    return Ok(0, tournament=code)


async def _enter(tournaments: Tournaments, caller: Caller, held: LiveTournament) -> LiveTournament:
    """Gives the tournament that was entered: an own-pace race that has closed leads to its next."""
    refusal = None
    try:
        entered = await held.execute(caller.player, c.Enter(held.code))
        await held.followers.names.read_newcomers(entered)
    except Refusal as error:
        if error.code != "match_full":
            raise
        refusal = error
    if held.state and (code := await tournaments.races.open_one(held.state)) != held.code:
        return await _enter(tournaments, caller, tournaments.get(code))
    if refusal:
        raise refusal
    return held
