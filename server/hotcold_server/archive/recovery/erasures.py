"""Carries out `admin forget` and `admin delete` again, on a Redis that has gone back to before
them. The archive has a note of each, and repeating one changes nothing."""

from collections.abc import Collection, Sequence

from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_server.archive.copies import is_operators_deletion
from hotcold_server.archive.recovery.recount import ask_for_recount
from hotcold_server.archive.sql.answers import Erasure
from hotcold_server.eventsourcing.store import RedisEventStore, read_logs
from hotcold_server.eventsourcing.stream import EMPTY, RawLog
from hotcold_server.players.erasures import Erasures
from hotcold_server.players.names import Names
from hotcold_server.records.writing import Records
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.erasing import erase_again
from hotcold_server.store.match_logs import MATCHES
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore


async def delete_again(
    shards: Shards, redis: RedisEventStore, erasures: Sequence[Erasure], tags: Collection[str]
) -> None:
    games = {code: at for kind, code, at in erasures if kind == "game"}
    codes = [code for code in games if keys.partition(code) in tags]
    tournaments = [code for code in codes if is_tournament_code(code)]
    matches = [code for code in codes if not is_tournament_code(code)]
    any_match_was_back = False
    for category, some in ((TOURNAMENTS, tournaments), (MATCHES, matches)):
        logs = read_logs(redis, category, some)
        for code in some:
            raw = await anext(logs)
            if isinstance(raw, RawLog) and is_operators_deletion(raw):
                continue
            stream, remains = category.stream(code), LogDeleted(code, 1, games[code])
            # If Redis never knew of the game, the remains still keep its code from being given out.
            if await redis.append(stream, EMPTY, [remains]):
                continue
            if category is TOURNAMENTS:
                await TournamentStore(shards).drop_all_but_the_stream(code)
            elif not any_match_was_back:
                any_match_was_back = True
                await ask_for_recount(shards)
            await Rewriter(shards).delete(stream, remains)
    if any_match_was_back:
        # It was asked for above in case of a crash, but that recount may have run too soon.
        await ask_for_recount(shards)


async def forget_again(
    shards: Shards, redis: RedisEventStore, erasures: Sequence[Erasure], tags: Collection[str]
) -> None:
    forgotten = {player: at for kind, player, at in erasures if kind == "name"}
    if not forgotten:
        return
    for category in (MATCHES, TOURNAMENTS):
        codes = [code for code in await redis.codes(category) if keys.partition(code) in tags]
        await erase_again(shards, redis, category, codes, forgotten)
    if keys.RECORDS in tags:
        for player, at in forgotten.items():
            await Records(shards).erase_older_name(player, at)
            await Erasures(shards).add(player, at)
        await Names(shards).erase(forgotten)
