"""The stage's words: a line for a move, and one for a round's result."""

from collections.abc import Mapping

from hotcold_protocol.analysis.stage.script import Ending, Exit
from hotcold_protocol.analysis.wording import counted, mention, mentions, seconds
from hotcold_protocol.wire.stage import Beat

_EXITS: dict[Exit, str] = {
    "gave up": "gives up the round",
    "left": "leaves the match",
    "removed": "is removed by the host",
    "recording over": "has no more guesses recorded",
}


def on_exit(player: str, exit: Exit) -> str:
    return f"{mention(player)} {_EXITS[exit]}."


def on_late_find(beat: Beat, best: Beat) -> str:
    """A sprint's find that arrives after the `best` so far. Their own times decide."""
    who, rival = mention(beat.player), mention(best.player)
    if beat.ms == best.ms:
        return f"A photo finish: {who} finds it in the same time as {rival}."
    gap = f"{seconds(abs(beat.ms - best.ms))} {'sooner' if beat.ms < best.ms else 'later'}"
    return f"A photo finish: {who} finds it too, {gap} than {rival}."


def on_guess(beat: Beat, before: int | None, takes_lead: bool, exact: bool) -> str | None:
    """`before` is how many numbers fitted before the guess, and `exact` whether the solver was sure
    of its verdict. A hidden miss gets no line."""
    who, left = mention(beat.player), beat.left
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
        praise = "No guess was better" if exact else "No better guess was found"
        return f"{praise}: {who} is down to {numbers}."
    if beat.verdict == "loose":
        return f"A loose guess leaves {who} {numbers}."
    return f"{who} is down to {numbers}."


def result(latest: Mapping[str, Beat | None], ending: Ending, sprint: bool) -> str:
    """Who took the round and by how much, from each player's `latest` beat."""
    here = "" if ending.whole_field else " here"
    if not latest:
        return f"Nobody{here} has finished this number."
    won = latest.get(ending.winners[0]) if ending.winners else None
    others = [beat for beat in latest.values() if beat and beat is not won]
    finders = [beat for beat in others if beat.status == "found"]
    hunting = [beat for beat in others if beat.status == "playing" and beat.left]
    nearest = min(hunting, key=lambda beat: beat.left or 0, default=None)
    chasing = ""
    if nearest and nearest.left:
        chasing = f", with {mention(nearest.player)} down to {counted(nearest.left, 'number')}"
    if won is None and len(latest) == 1 and not finders:
        return f"{mention(next(iter(latest)))} did not find it."
    if won is None:
        return f"Nobody{here} {'won the round' if finders else 'found it'}{chasing}."
    who = mention(won.player)
    if ending.winners[1:]:
        tied = f"{mentions(ending.winners)} each found it in {counted(won.guesses, 'guess')}."
        return tied if ending.whole_field else f"Of those here, {tied}"

    def merit(beat: Beat) -> tuple[int, int]:
        return 0 if sprint else beat.guesses, beat.ms

    # A finder who did better and did not win was removed, or forfeited.
    second = min((beat for beat in finders if merit(beat) >= merit(won)), key=merit, default=None)
    found = f"{who} found it in {counted(won.guesses, 'guess')}"
    if sprint:
        found = f"{who} took it in {seconds(won.ms)}"
    if second is None and sprint:
        return f"{found}{chasing}."
    if second is None:
        alone = len(latest) > 1 and not finders
        return f"{found}, and nobody else{here} did." if alone else f"{found}."
    rival, gap = mention(second.player), second.ms - won.ms
    if sprint:
        margin = f"{seconds(gap)} ahead of {rival}" if gap else f"level with {rival} but first in"
        return f"{found}, {margin}: a photo finish."
    if second.guesses > won.guesses:
        return f"{found}, {second.guesses - won.guesses:,} fewer than {rival}."
    sooner = f"{seconds(gap)} sooner" if gap and ending.true_times else "first"
    return f"{found}, as {rival} did, but {sooner}."
