"""The stage's words: a line for a move, and one for a round's result."""

from collections.abc import Mapping

from hotcold_protocol.analysis.wording import counted, mention, seconds
from hotcold_protocol.wire.stage import Beat


def comment(beat: Beat, before: int | None, takes_lead: bool) -> str | None:
    """`before` is how many numbers fitted before the move. A hidden guess gets no line."""
    who, left = mention(beat.player), beat.left
    if beat.status == "resigned":
        return f"{who} gives up the round."
    if beat.status == "found":
        if before == 2:
            return f"{who} wins the coin toss."
        if before and before > 2:
            return f"{who} hits it: a 1 in {before:,} shot!"
        return f"{who} finds it in {counted(beat.guesses, 'guess')}."
    if beat.status == "out":
        return f"{who} is out of attempts."
    if left is None:
        return None
    numbers = counted(left, "number")
    if beat.verdict == "wasted":
        return f"{who} wastes a guess: {beat.value:,} was already ruled out."
    if left == 1:
        return f"Only one number fits for {who} now."
    if left == 2:
        return f"Two numbers left for {who}: a coin toss."
    if takes_lead:
        return f"{who} takes the lead, with {numbers} left."
    if left == before:
        return f"{who} learns nothing new: still {numbers}."
    if beat.luck == "lucky":
        return f"A lucky clue leaves {who} only {numbers}."
    if beat.luck == "unlucky":
        return f"An unlucky clue: {who} still has {numbers}."
    if beat.verdict == "best":
        return f"No guess was better: {who} is down to {numbers}."
    if beat.verdict == "loose":
        return f"A loose guess leaves {who} {numbers}."
    return f"{who} is down to {numbers}."


def result(latest: Mapping[str, Beat | None], winners: tuple[str, ...], sprint: bool) -> str:
    """Who took the round and by how much, from each player's `latest` beat."""
    won = latest.get(winners[0]) if winners else None
    others = [beat for beat in latest.values() if beat and beat is not won]
    finders = [beat for beat in others if beat.status == "found"]
    hunting = [beat for beat in others if beat.status == "playing" and beat.left]
    nearest = min(hunting, key=lambda beat: beat.left or 0, default=None)
    chasing = ""
    if nearest and nearest.left:
        chasing = f", with {mention(nearest.player)} down to {counted(nearest.left, 'number')}"
    if won is None:
        return f"Nobody {'won the round' if finders else 'found it'}{chasing}."
    who = mention(won.player)
    if sprint:
        return f"{who} took it in {seconds(won.ms)}{chasing}."
    found = f"{who} found it in {counted(won.guesses, 'guess')}"
    # A finder who did better and did not win was removed, or forfeited.
    behind = [beat for beat in finders if (beat.guesses, beat.ms) >= (won.guesses, won.ms)]
    second = min(behind, key=lambda beat: (beat.guesses, beat.ms), default=None)
    if second is None:
        return f"{found}, and nobody else did." if len(latest) > 1 and not finders else f"{found}."
    rival = mention(second.player)
    if second.guesses > won.guesses:
        return f"{found}, {second.guesses - won.guesses:,} fewer than {rival}."
    return f"{found}, as {rival} did, but {seconds(second.ms - won.ms)} sooner."
