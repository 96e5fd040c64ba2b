"""Reading the records. No answer costs more as the number of stored matches grows."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.game.counting import LEAST_ROUNDS, METHOD, PRIOR_GUESSES
from hotcold_protocol.rules.identity.names import shown_name
from hotcold_protocol.wire.modes import KNOWN_MODES, has_leaderboard
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.reports import (
    Bests,
    DailyReport,
    Leader,
    Leaderboard,
    Period,
    Played,
    Profile,
    Rating,
    Spread,
)
from hotcold_protocol.wire.vocabulary import Mode
from hotcold_server.players.bans import BANNED
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.players.names import Names
from hotcold_server.records.writing import RecordKeys, Records
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import RedisCommand
from hotcold_server.redis.shards import Shards

HISTORY_PAGE = 20
LEADERS = 20
MOST_BESTS = 100
"""A profile has the bests of this many modes and ranges: those with the most rounds."""


def _fields(flat: list[bytes]) -> dict[str, str]:
    return {key.decode(): value.decode() for key, value in zip(flat[::2], flat[1::2], strict=True)}


def _spread(counts: dict[str, str]) -> Spread:
    return tuple(sorted((int(key), int(times)) for key, times in counts.items() if key.isdigit()))


def _daily_streaks(days: dict[str, str], today: int) -> tuple[int, int]:
    """The run of days found that reaches today, or yesterday if today is unplayed; and the best."""
    runs: dict[int, int] = {}
    for day, guesses in _spread(days):
        runs[day] = runs.get(day - 1, 0) + 1 if guesses else 0
    return runs.get(today, runs.get(today - 1, 0)), max(runs.values(), default=0)


def _check_id(player: str) -> None:
    if not player.replace("-", "").isalnum():
        raise Refusal("bad_message", "That is not a player's id.")


class RecordQueries:
    def __init__(
        self, shards: Shards, clock: Callable[[], int], blocked: BlockedWords | None = None
    ) -> None:
        self._shards, self._clock, self._blocked = shards, clock, blocked or BlockedWords()
        self._stored = Names(shards)

    async def profile(self, player: str, before: str | None, own: bool = False) -> Profile:
        """Only a player's `own` profile has the codes of their unlisted matches."""
        _check_id(player)
        names = await self._names()
        history = names.of_player(player, "history")
        newest = f"({before}" if before else "+"
        facts, matches, lines, ranges, unordered, days = await self._ask(
            ("HGETALL", names.of_player(player)),
            ("ZCARD", history),
            ("ZREVRANGEBYLEX", history, newest, "-", "LIMIT", 0, HISTORY_PAGE + 1),
            ("ZRANGE", names.of_player(player, "ranges"), 0, MOST_BESTS - 1),
            # Where hotcold 0.2 listed them, in no order. The set is there until the next rebuild.
            ("SMEMBERS", names.of_player(player, "boards")),
            ("HGETALL", names.of_player(player, "days")),
        )
        page = [line.split(b" ", 1) for line in lines[:HISTORY_PAGE]]
        played = [msgspec.json.decode(line, type=Played) for _, line in page]
        today = self._clock() // DAY_MS
        streak, best_streak = _daily_streaks(_fields(days), today)
        boards = sorted({board.decode() for board in (*ranges, *unordered)})
        bests = await self._bests(names, player, await self._most_played(names, player, boards))
        name = await self._stored.of(player) or _fields(facts).get("name")
        bot = _fields(facts).get("bot") == "1"
        # A rated range need not be among the most played.
        modes = dict.fromkeys([*(one.mode for one in bests), *KNOWN_MODES])
        return Profile(
            player=player,
            name=None if name is None else self._shown(name, player),
            bot=bot,
            matches=matches,
            bests=bests,
            daily_streak=streak,
            best_daily_streak=best_streak,
            history=tuple(one if own or one.public else replace(one, match=None) for one in played),
            more=page[-1][0].decode() if len(lines) > HISTORY_PAGE else None,
            ratings=await self._ratings(names, player, list(modes), None, bot),
            daily_guesses=dict(_spread(_fields(days))).get(today),
        )

    async def latest(self, player: str, most: int) -> list[Played]:
        """The end of a player's history, newest first, with the codes of unlisted matches."""
        _check_id(player)
        history = (await self._names()).of_player(player, "history")
        (lines,) = await self._ask(("ZREVRANGEBYLEX", history, "+", "-", "LIMIT", 0, most))
        return [msgspec.json.decode(line.split(b" ", 1)[1], type=Played) for line in lines]

    async def leaderboard(
        self, mode: Mode, period: Period, bots: bool, asker: str | None = None
    ) -> Leaderboard:
        if asker:
            _check_id(asker)
        if not has_leaderboard(mode):
            raise Refusal("bad_message", "Reverse has no leaderboard: the computer does the work.")
        names = await self._names()
        day = self._clock() // DAY_MS if period == "today" else None
        ranks, sums = (names.of_board(mode, day, bots, part) for part in ("ranks", "sums"))
        banned = await self._banned_on(ranks)
        (top,) = await self._ask(("ZRANGE", ranks, 0, LEADERS - 1 + len(banned), "WITHSCORES"))
        ratings = dict([row for row in _fields(top).items() if row[0] not in banned][:LEADERS])
        facts = await self._ask(
            *(("HGET", names.of_player(player), "name") for player in ratings),
            *(("HGET", sums, f"{player}:rounds") for player in ratings),
        )
        stored = await self._stored.among(ratings)
        places: dict[str, int] = {}
        leaders = []
        for place, (player, rating) in enumerate(ratings.items()):
            rank = places.setdefault(rating, place + 1)
            name, rounds = facts[place] or b"", facts[len(ratings) + place] or 0
            shown = self._shown(stored.get(player) or name.decode(), player)
            leaders.append(Leader(rank, player, shown, float(rating), int(rounds)))
        own = await self._ratings(names, asker, [mode], day, bots) if asker else ()
        return Leaderboard(mode, period, bots, METHOD, tuple(leaders), own[0] if own else None)

    async def daily(self) -> DailyReport:
        day = self._clock() // DAY_MS
        (stored,) = await self._ask(("HGETALL", (await self._names()).of_day(day)))
        counts = _fields(stored)
        missed = int(counts.pop("0", 0))
        date = datetime.fromtimestamp(day * DAY_MS // 1000, UTC).date().isoformat()
        return DailyReport(date, (day + 1) * DAY_MS, _spread(counts), missed)

    async def name(self, player: str) -> str | None:
        """What the records call a player, if they have any."""
        if stored := await self._stored.of(player):
            return self._shown(stored, player)
        (name,) = await self._ask(("HGET", (await self._names()).of_player(player), "name"))
        return None if name is None else self._shown(name.decode(), player)

    async def today(self) -> tuple[int, int]:
        """How many matches have been played to an end today, and by how many players."""
        day, key = self._clock() // DAY_MS, (await self._names()).activity
        ((matches, players),) = await self._ask(("HMGET", key, f"{day}:matches", f"{day}:players"))
        return int(matches or 0), int(players or 0)

    async def _ratings(
        self, names: RecordKeys, player: str, modes: list[Mode], day: int | None, bot: bool
    ) -> tuple[Rating, ...]:
        """The player's place on each of these modes' boards that has a round of theirs."""
        fields = f"{player}:rounds", f"{player}:cost"
        sums = await self._ask(
            *(("HMGET", names.of_board(mode, day, bot, "sums"), *fields) for mode in modes)
        )
        found = []
        for mode, (stored_rounds, cost) in zip(modes, sums, strict=True):
            if stored_rounds is None:
                continue
            rounds, ranks = int(stored_rounds), names.of_board(mode, day, bot, "ranks")
            rating = (int(cost) + LEAST_ROUNDS * PRIOR_GUESSES) / (rounds + LEAST_ROUNDS)
            ahead, ranked = await self._ask(
                ("ZCOUNT", ranks, "-inf", f"({rating!r}"), ("ZCARD", ranks)
            )
            banned, needed = await self._banned_on(ranks), max(LEAST_ROUNDS - rounds, 0)
            ahead -= sum(theirs < rating for theirs in banned.values())
            rank = None if needed or player in banned else ahead + 1
            found.append(Rating(mode, rating, rounds, ranked - len(banned), rank, needed))
        return tuple(found)

    async def _banned_on(self, ranks: str) -> dict[str, float]:
        """The banned players of a leaderboard, with their ratings."""
        (both,) = await self._ask(("ZINTER", 2, ranks, BANNED, "WEIGHTS", 1, 0, "WITHSCORES"))
        return {player: float(rating) for player, rating in _fields(both).items()}

    def _shown(self, stored: str, player: str) -> str:
        """A name may have been stored before one of its words was blocked."""
        return self._blocked.allowed(shown_name(stored, player), player)

    async def _most_played(self, names: RecordKeys, player: str, boards: list[str]) -> list[str]:
        if len(boards) <= MOST_BESTS:
            return boards
        counts = await self._ask(
            *(("HGET", names.of_player(player, board, "totals"), "rounds") for board in boards)
        )
        rounds = {board: int(count or 0) for board, count in zip(boards, counts, strict=True)}
        return sorted(boards, key=lambda board: -rounds[board])[:MOST_BESTS]

    async def _bests(self, names: RecordKeys, player: str, boards: list[str]) -> tuple[Bests, ...]:
        facts = await self._ask(
            *(
                command
                for board in boards
                for command in (
                    ("HGETALL", names.of_player(player, board, "totals")),
                    ("ZREVRANGE", names.of_player(player, board, "runs"), 0, 0, "WITHSCORES"),
                    ("ZREVRANGE", names.of_player(player, board, "losses"), 0, 0),
                )
            )
        )
        streaks = await self._ask(
            *(
                (
                    "ZSCORE",
                    names.of_player(player, board, "runs"),
                    last_loss[0] if last_loss else "!",
                )
                for board, last_loss in zip(boards, facts[2::3], strict=True)
            )
        )
        found = []
        for board, stored, best, streak in zip(
            boards, facts[::3], facts[1::3], streaks, strict=True
        ):
            mode, low, high = board.split(":")
            totals = _fields(stored)
            spread = _spread(totals)
            found.append(
                Bests(
                    mode=msgspec.convert(mode, Mode),
                    low=int(low),
                    high=int(high),
                    rounds=int(totals.get("rounds", 0)),
                    found=sum(times for _, times in spread),
                    streak=int(float(streak or 0)),
                    best_streak=int(float(best[1])) if best else 0,
                    spread=spread,
                    best_score=int(totals["score"]) if "score" in totals else None,
                    fewest_guesses=spread[0][0] if spread else None,
                )
            )
        return tuple(sorted(found, key=lambda bests: -bests.rounds))

    async def _names(self) -> RecordKeys:
        return RecordKeys((await Records(self._shards).generations())[0])

    async def _ask(self, *commands: RedisCommand) -> list[Any]:
        return await self._shards.ask_all([(keys.RECORDS, command) for command in commands])
