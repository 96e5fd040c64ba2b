"""What a typed line asks for: a guess, an answer in reverse, or one of the actions."""

from hotcold_protocol.client import Refusal
from hotcold_protocol.rules.names import harmless
from hotcold_protocol.terminal import words
from hotcold_protocol.terminal.actions import ACTIONS, Action
from hotcold_protocol.terminal.numbers import read_number
from hotcold_protocol.terminal.sitting import Sitting
from hotcold_protocol.wire.vocabulary import Direction

# Not "l" and "h": each is short for two words that mean opposite things.
_ANSWERS: dict[Direction, tuple[str, ...]] = {
    "too_low": ("too low", "low", "higher", "up"),
    "too_high": ("too high", "high", "lower", "down"),
    "correct": ("correct", "yes", "y", "c"),
}
_SYNONYMS = {"rematch": "again", "exit": "quit", "give up": "resign", "take over": "takeover"}
_LONGEST_LINE = 200


def read_action(sitting: Sitting, line: str) -> tuple[Action, str] | None:
    """The action that the line names, and its argument."""
    text = harmless(line)
    word, _, rest = _SYNONYMS.get(text.lower().lstrip("/"), text).partition(" ")
    # On your turn a lone letter is more likely a slip than a wish to end the round.
    keys = "?q" if sitting.game.turn else None
    for action in ACTIONS:
        by_key = word.lower() == action.key != "" and (keys is None or action.key in keys)
        takes_it = not rest or action.usage != action.word
        if takes_it and (by_key or word.lower().removeprefix("/") == action.word):
            return action, rest
    return None


async def carry_out(sitting: Sitting, line: str) -> None:
    """Does what the line asks. What cannot be done costs nothing, and is told why."""
    try:
        if len(line) > _LONGEST_LINE:
            raise ValueError(f"A line has at most {_LONGEST_LINE} characters.")
        if named := read_action(sitting, line):
            await named[0].run(sitting, named[1])
        elif line.lstrip().startswith("/"):
            raise ValueError("There is no such command: ? lists them.")
        elif sitting.state.settings.rules.reverse:
            await sitting.game.answer(_read_answer(line))
        else:
            await _guess(sitting, read_number(line))
    except (Refusal, ValueError) as reason:
        sitting.voice.say(harmless(str(reason)))


def _read_answer(line: str) -> Direction:
    said = harmless(line.replace("_", " ")).lower().rstrip(".!")
    for direction, spellings in _ANSWERS.items():
        if said in spellings:
            return direction
    raise ValueError("Answer too low, too high or correct.")


async def _guess(sitting: Sitting, value: int) -> None:
    turn = sitting.game.turn
    earlier = next((clue for clue in turn.clues if clue.value == value), None) if turn else None
    if earlier:
        told = words.told(sitting.state.settings, earlier)
        sitting.voice.say(f"Already tried, so it is free: {told}")
    else:
        await sitting.game.guess(value)
