"""The stage, a Rush's score and a match's summary, in words. The server does all the judging."""

from collections import Counter

from hotcold_protocol.analysis.wording import counted, named
from hotcold_protocol.rules.game import ranking
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.text import words
from hotcold_protocol.wire.stage import Beat, Stage, Summary

_MOST_NAMED = 4


def sentence(state: Match, said: str | None) -> str:
    """One of the server's sentences, with the players' names put in."""
    return named(harmless(said or ""), state.label)


def move(beat: Beat) -> str:
    """What a player did, as far as this viewer may know."""
    if beat.status == "resigned":
        return "out of the round"
    if beat.status == "found":
        return "found it" if beat.value is None else f"{beat.value:,} is correct"
    if beat.value is None:
        return f"guess {beat.guesses:,} missed"
    told = [words.DIRECTIONS[beat.direction] if beat.direction else None, beat.temperature]
    return f"{beat.value:,} is {', '.join(filter(None, [*told, beat.trend]))}"


def judgement(beat: Beat) -> str:
    """The verdict on a guess, with its luck if that was not even."""
    return ", ".join(filter(None, [beat.verdict, beat.luck if beat.luck != "even" else None]))


def beat_facts(state: Match, beat: Beat) -> str:
    """What the stage adds to a clue."""
    left = f"{counted(beat.left, 'number')} left." if beat.left and beat.status != "found" else ""
    verdict = f"Verdict: {judgement(beat)}." if beat.verdict else ""
    return " ".join(filter(None, [left, verdict, sentence(state, beat.says)]))


def beat_line(state: Match, beat: Beat) -> str:
    said = f"  {words.name(state, beat.player)}: {move(beat)}. {beat_facts(state, beat)}"
    return said.rstrip()


def after_round(state: Match, stage: Stage) -> list[str]:
    """Who took a round of a race and by how much, and what decides the match now."""
    said = (stage.result, stage.outlook) if len(stage.players) > 1 else ()
    return [sentence(state, one) for one in said if one]


def wins(state: Match, through: int | None = None) -> Counter[str]:
    """The rounds that each player has won, up to this one."""
    ended = (round.ended for round in state.rounds[:through] if round.ended)
    return Counter(player for round in ended for player in round.winners)


def leaders(state: Match, won: Counter[str]) -> list[str]:
    """The first few by wins. Those who cannot win the match come last, as in its standings."""
    out = _out_of_the_race(state)
    return sorted(state.seats, key=lambda player: (player in out, -won[player]))[:_MOST_NAMED]


def _out_of_the_race(state: Match) -> set[str]:
    return {*ranking.unranked(state), *ranking.leavers(state)}


def match_point(state: Match, won: Counter[str], me: str | None) -> str:
    """Names those who need one more round of a Rush."""
    goal = state.settings.goal
    if goal is None or max(won.values(), default=0) >= goal:
        return ""
    out = _out_of_the_race(state)
    close = [s.id for s in state.present if won[s.id] == goal - 1 > 0 and s.id not in out]
    names = [words.name(state, player) for player in close if player != me]
    if len(close) >= _MOST_NAMED:
        names = [f"{len(names)} {'others' if me in close else 'players'}"]
    names = ["you"] * (me in close) + names
    return f"Match point for {words.listed(names)}" if names else ""


def score(state: Match) -> str:
    won = wins(state)
    parts = [f"{words.name(state, player)} {won[player]}" for player in leaders(state, won)]
    if more := len(state.seats) - len(parts):
        parts.append(f"{more} more")
    return f"First to {state.settings.goal}: {' · '.join(parts)}"


def why(state: Match, summary: Summary, me: str | None) -> list[str]:
    """Why the match went as it did, and the skill and luck of the reader, or else the winner."""
    if state.ended and state.ended.reason == "abandoned":
        # Its headline names no winner, so there is no win to explain.
        return []
    own = [row for row in summary.players if row.player == me] or summary.players[:1]
    return [sentence(state, said) for said in (summary.sentence, *(row.note for row in own))]


def skill_and_luck(state: Match, summary: Summary, me: str | None) -> list[str]:
    lines = [sentence(state, summary.sentence)]
    for row in summary.players:
        facts = [counted(row.guesses, "guess")]
        if row.accuracy is not None:
            facts.append(f"accuracy {row.accuracy}%")
        if row.pace_ms is not None:
            facts.append(f"{row.pace_ms / 1000:.1f} s a guess")
        lines += ["", f"{words.who(state, row.player, me)}: {' · '.join(facts)}"]
        lines.append(f"  {sentence(state, row.note)}")
    estimate = ["", "Too many numbers were in play to solve exactly, so these are estimates."]
    return lines + estimate * (not summary.exact)
