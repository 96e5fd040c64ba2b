"""How a round or a match came out, in words."""

from hotcold_protocol.analysis.verify import Verification
from hotcold_protocol.analysis.wording import counted, has_true_times
from hotcold_protocol.rules.game.photo_finish import finders
from hotcold_protocol.rules.game.ranking import contenders, leavers, standings
from hotcold_protocol.rules.game.timing import player_time
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments import verdicts
from hotcold_protocol.rules.view import has_finished_number
from hotcold_protocol.terminal.text.roster import members
from hotcold_protocol.terminal.text.words import listed, name
from hotcold_protocol.wire.events import MatchEnded, Result, RoundEnded, Standing

VERIFIED = "Fair play verified: the number never moved, and every clue was true."
_MOST_NAMED = 4


def last_ended(state: Match) -> RoundEnded | None:
    return next((round.ended for round in reversed(state.rounds) if round.ended), None)


def reveal(state: Match, ended: RoundEnded) -> str:
    """The secret; in reverse, how the computer did."""
    if ended.outcome == "found" and ended.results:
        return f"The computer found it in {counted(ended.results[0].guesses, 'guess')}."
    if ended.outcome == "no_number_fits":
        return "No number fits those answers, so one of them was a slip."
    if ended.outcome:
        return "The round ended before the computer found the number."
    if ended.secret is None and state.own_pace:
        return "The race's hunts show this number, once the race has closed."
    if ended.secret is None:
        return "The number is sealed until the day ends (UTC)."
    return f"The number was {ended.secret:,}."


def result(state: Match, ended: RoundEnded, row: Result) -> str:
    if row.found:
        points = "" if row.score is None else f", score {row.score}"
        round, time = state.round_numbered(ended.round), ""
        # Only their times tell a sprint's finders apart.
        if round and state.settings.format == "sprint" and len(finders(round)) > 1:
            time = f", {player_time(round, row.player) / 1000:,.3f} s"
        return f"found in {counted(row.guesses, 'guess')}{time}{points}"
    return "not found" + ("" if row.closest is None else f", closest {row.closest:,}")


def own_result(state: Match, ended: RoundEnded, me: str | None) -> str | None:
    row = next((row for row in ended.results if row.player == me), None)
    if row is None or ended.outcome:
        return None
    points = "" if row.score is None else f" Score: {row.score}."
    if row.found:
        where = f" in round {ended.round}" if state.settings.rounds > 1 else ""
        place = f" Place {row.rank} of {len(ended.results)}{where}." if ended.results[2:] else ""
        return f"You found it in {counted(row.guesses, 'guess')}!{points}{place}"
    cut_short = state.own_pace and not has_finished_number(state, ended.round)
    if cut_short or _stopped_by_walkover(state, ended):
        return None
    closest = "" if row.closest is None else f" Your closest guess was {row.closest:,}."
    return f"Not this time.{closest}{points}"


def _stopped_by_walkover(state: Match, ended: RoundEnded) -> bool:
    """Whether the last player left was still hunting. `state` may not have the match's end yet."""
    round, left = state.round_numbered(ended.round), contenders(state)
    if round is None or len(left) != 1 or not leavers(state):
        return False
    hunt, in_time = round.hunts.get(left[0]), round.deadline is None or ended.at < round.deadline
    return hunt is not None and hunt.status == "playing" and in_time


def table(state: Match) -> tuple[Standing, ...]:
    """The final standings, or those so far."""
    return state.ended.standings if state.ended else standings(state)


def own_standing(state: Match, me: str | None) -> str | None:
    """The reader's place in a match of several rounds, which is not their place in the last."""
    rows = table(state)
    row = next((row for row in rows if row.player == me), None)
    if row is None or state.settings.rounds == 1 or len(rows) == 1 or state.closed_early:
        return None
    when = "in the match" if state.ended else "so far"
    shared = ", shared" * (sum(other.rank == row.rank for other in rows) > 1)
    return f"Your place {when}: {row.rank} of {len(rows)}{shared}."


def winners(state: Match, ended: RoundEnded | MatchEnded, me: str | None) -> str:
    prize = f"round {ended.round}" if isinstance(ended, RoundEnded) else "the match"
    if isinstance(ended, MatchEnded) and state.verdict:
        return verdicts.sentence(state.verdict, lambda player: name(state, player))
    if isinstance(ended, MatchEnded) and ended.reason == "abandoned":
        if state.own_pace:
            whose = "you" if state.ever_seated(me) else "were"
            return f"This game has closed. The numbers that {whose} found count."
        closed = "This table closed early. The tournament says what comes of it."
        return closed if state.closed_early else "The match was abandoned."
    prize += " by walkover" * (isinstance(ended, MatchEnded) and ended.walkover)
    if ended.winners == (me,):
        return f"You win {prize}!"
    names = [name(state, player) for player in ended.winners if player != me]
    if len(ended.winners) > _MOST_NAMED:
        names = [f"{len(names)} {'others' if me in ended.winners else 'players'}"]
    names = ["You"] * (me in ended.winners) + names
    return f"{listed(names) or 'Nobody'} {'share' if ended.winners[1:] else 'wins'} {prize}."


def standing(state: Match, row: Standing) -> str:
    unranked = f" ({row.unranked})" if row.unranked else " (left)" * row.left
    if state.settings.format == "sprint":
        return f"{counted(row.rounds_won, 'round')} won{unranked}"
    if not row.rounds_found:
        return f"none found{unranked}"
    time = f", {row.time_ms / 1000:.1f} s" * has_true_times(state, row.player)
    return f"{row.rounds_found} found, {counted(row.guesses, 'guess')}{time}{unranked}"


def tally(state: Match) -> str | None:
    """Matches won in this room, with this one once it has ended. Those who are absent count too."""
    if not state.created.room or state.settings.seats == 1:
        return None
    rows = [row for row in members(state) if row.wins or row.seat in ("taken", "held")]
    leaders = sorted(rows, key=lambda row: -row.wins)[:_MOST_NAMED]
    return "Matches won: " + " · ".join(f"{row.name} {row.wins}" for row in leaders)


def failed_check(check: Verification) -> str | None:
    return None if check.ok else f"Fair play could NOT be confirmed. {harmless(check.message)}"


def fair_play(ended: RoundEnded, check: Verification | None) -> str | None:
    """The verdict of `verify` on this round; None until `verify` has seen the round."""
    if check is None:
        return None
    if not check.ok:
        return failed_check(check)
    return VERIFIED if ended.secret is not None and check.rounds >= ended.round else None
