"""What a typed line asks for: a guess, an answer in reverse, or one of the actions."""

from hotcold_protocol.client import Refusal
from hotcold_protocol.rules.names import harmless
from hotcold_protocol.terminal import words
from hotcold_protocol.terminal.actions import ACTIONS, Action
from hotcold_protocol.terminal.numbers import read_number
from hotcold_protocol.terminal.session import PlaySession
from hotcold_protocol.wire.vocabulary import Direction

# Not "l" and "h": each is short for two words that mean opposite things.
_ANSWERS: dict[Direction, tuple[str, ...]] = {
    "too_low": ("too low", "low", "higher", "up"),
    "too_high": ("too high", "high", "lower", "down"),
    "correct": ("correct", "yes", "y", "c"),
}
_SYNONYMS = {"rematch": "again", "exit": "quit", "give up": "resign", "take over": "takeover"}
_LONGEST_LINE = 200


def read_action(session: PlaySession, line: str) -> tuple[Action, str] | None:
    """The action that the line names, and its argument."""
    text = harmless(line)
    word, _, rest = _SYNONYMS.get(text.lower().lstrip("/"), text).partition(" ")
    # On your turn a lone letter is probably a typo, so only help and quit work by key.
    keys = "?q" if session.game.turn else None
    for action in ACTIONS:
        by_key = word.lower() == action.key != "" and (keys is None or action.key in keys)
        takes_it = not rest or action.usage != action.word
        if takes_it and (by_key or word.lower().removeprefix("/") == action.word):
            return action, rest
    return None


async def run_line(session: PlaySession, line: str) -> None:
    """Does what the line asks. If that cannot be done, says why."""
    try:
        if len(line) > _LONGEST_LINE:
            raise ValueError(f"A line has at most {_LONGEST_LINE} characters.")
        if named := read_action(session, line):
            await named[0].run(session, named[1])
        elif line.lstrip().startswith("/"):
            raise ValueError("There is no such command: ? lists them.")
        elif session.state.settings.rules.reverse:
            await session.game.answer(_read_answer(line))
        else:
            await _guess(session, read_number(line))
    except (Refusal, ValueError) as reason:
        session.output.say(harmless(str(reason)))


def _read_answer(line: str) -> Direction:
    said = harmless(line.replace("_", " ")).lower().rstrip(".!")
    for direction, spellings in _ANSWERS.items():
        if said in spellings:
            return direction
    raise ValueError("Answer too low, too high or correct.")


async def _guess(session: PlaySession, value: int) -> None:
    turn = session.game.turn
    earlier = next((clue for clue in turn.clues if clue.value == value), None) if turn else None
    if earlier:
        told = words.clue_text(session.state.settings, earlier)
        session.output.say(f"Already tried, so it is free: {told}")
    else:
        await session.game.guess(value)
