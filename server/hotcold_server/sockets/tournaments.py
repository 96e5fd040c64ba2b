"""The handlers of a tournament's commands."""

from functools import partial

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.wire.replies import Ok, Refusal
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_server.sockets.caller import Caller
from hotcold_server.tournaments.followers import Follower
from hotcold_server.tournaments.registry import Tournaments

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
        case c.UnwatchTournament():
            try:
                await held.current()
            finally:
                caller.tournaments.pop(code, lambda: None)()
        case _:
            await held.followers.names.read_newcomers(await held.execute(caller.player, command))
    held.followers.bring_up_to_date(caller.reader)
    return Ok(0, tournament=code)
