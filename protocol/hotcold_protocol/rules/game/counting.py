"""Which rounds of a match count for a player's records, and as of when."""

from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire.vocabulary import Settings

LEAST_ROUNDS = 5
PRIOR_GUESSES = 8
MISS_GUESSES = 15
MOST_OPEN_RANKED = 3
"""A game counts only when it ends. So a player can have only this many ranked games unfinished, and
further ones are practice: otherwise they could finish the lucky games and leave the rest open."""
METHOD = (
    f"Average guesses a round, lowest first, from {LEAST_ROUNDS} rounds on. Everyone starts with "
    f"{LEAST_ROUNDS} rounds of {PRIOR_GUESSES} guesses, so luck fades and skill stays. A round "
    f"not found counts as {MISS_GUESSES}. Only your own solo games count, at the mode's own "
    "range and assist, and no sprint or daily number. A game that you open while "
    f"{MOST_OPEN_RANKED} others are unfinished is practice."
)


def counted_rounds(state: Match, player: str) -> list[Round]:
    """The finished rounds that make the player's line in their history."""
    return [
        round
        for round in state.rounds
        if round.ended and player in round.hunts and not _untouched(state, round, player)
    ]


def _untouched(state: Match, round: Round, player: str) -> bool:
    """A round costs nothing to one who had it alone and made no move, unless they gave up a daily
    number. Nor does a race cost anything to one who left it without a guess."""
    hunt = round.hunts[player]
    if state.old.ranks_races or hunt.clues or round.answers:
        return False
    if state.old.counts_unplayed:
        return len(round.hunts) == 1
    if len(round.hunts) == 1:
        return not (state.created.kind == "daily" and hunt.given_up)
    guessed = any(player in each.hunts and each.hunts[player].clues for each in state.rounds)
    standings = state.ended.standings if state.ended else ()
    return not guessed and any(row.left for row in standings if row.player == player)


def counts_for_bests(state: Match, round: Round, player: str) -> bool:
    """A round is no failure of a player whom a rival cut short, by a find or by leaving."""
    assert round.ended and state.ended
    if state.old.counts_unplayed or round.hunts[player].status != "playing":
        return True
    snatched = state.settings.format == "sprint" and round.ended.winners
    return not (snatched or (state.ended.walkover and round is state.round))


def is_ranked(state: Match, round: Round, player: str) -> bool:
    """Whether a round may go to a leaderboard."""
    if state.old.ranks_races:
        return round.stopped_seq is None or state.ever_hosted(player)
    # A rival may be the same person in another tab, and so may a host who stops each bad round.
    if state.old.counts_unplayed:
        return len(round.hunts) == 1
    return player == state.created.host and may_rank(state.settings) and not state.created.practice


def has_standard_rules(settings: Settings) -> bool:
    """Whether a match is played as its mode's leaderboard asks."""
    mode = settings.rules
    standard = (settings.low, settings.high, settings.assist) == (1, mode.high, mode.assist)
    return standard and settings.format == "duel" and not mode.reverse


def may_rank(settings: Settings) -> bool:
    """Whether a new match with these settings can count for a leaderboard."""
    return settings.seats == 1 and has_standard_rules(settings)


def played_at(state: Match, round: Round, player: str) -> int:
    """When a round counts: at the player's last guess, however long it was left open after."""
    if state.old.ranks_races:
        return state.ended.at if state.ended else state.at
    clues = round.hunts[player].clues
    return clues[-1].at if clues else round.starts_at
