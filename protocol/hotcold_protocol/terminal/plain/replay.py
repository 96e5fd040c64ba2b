"""A replay as lines of text."""

import asyncio

from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.terminal.plain.pipes import write
from hotcold_protocol.terminal.session.playback import Playback
from hotcold_protocol.terminal.text import commentary, transcript
from hotcold_protocol.wire.events import Clue, MatchEnded, RoundEnded


def _comments(playback: Playback) -> list[str]:
    """What the stage and the summary add to the current event."""
    state = playback.state
    match event := playback.events[playback.position]:
        case Clue() if moment := playback.moment:
            this = (
                b for b in moment.beats if (b.player, b.guesses) == (event.player, event.guesses)
            )
            return [commentary.beat_facts(state, beat) for beat in this]
        case RoundEnded() if event.round in playback.stages:
            return commentary.after_round(state, playback.stages[event.round])
        case MatchEnded() if playback.summary:
            return commentary.why(state, playback.summary, None)
        case _:
            return []


async def print_playback(playback: Playback, speed: float) -> None:
    """Plays a log back as lines; at speed 0, without a pause."""
    events, last = playback.events, fold(playback.events)
    await playback.analyse()
    while True:
        event, before, state = events[playback.position], playback.before, playback.state
        write(*transcript.describe_in_full(event, before, state, last, None, playback.check))
        write(*(f"  {line}" for line in _comments(playback) if line))
        if playback.finished:
            break
        if speed:
            await asyncio.sleep(playback.pause_ms / 1000 / speed)
        playback.seek(playback.position + 1)
    if not last.ended:
        write("The log stops here, before the end of the match.")
