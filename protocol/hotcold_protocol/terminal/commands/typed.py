"""What a typed line asks for: a guess, an answer in reverse, or one of the actions."""

from hotcold_protocol.client import Refusal
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.commands.actions import ACTIONS, Action
from hotcold_protocol.terminal.commands.audience import REACTIONS
from hotcold_protocol.terminal.commands.numbers import read_number
from hotcold_protocol.terminal.session.session import PlaySession, Question
from hotcold_protocol.terminal.text import words
from hotcold_protocol.wire.vocabulary import Direction

# There is no "l" or "h", because "low" and "lower" are opposite answers.
_ANSWERS: dict[Direction, tuple[str, ...]] = {
    "too_low": ("too low", "low", "higher", "up"),
    "too_high": ("too high", "high", "lower", "down"),
    "correct": ("correct", "yes", "y", "c"),
}
_SYNONYMS = {"rematch": "again", "exit": "quit", "give up": "resign", "take over": "takeover"}
_SYNONYMS |= {reaction: f"react {reaction}" for reaction in REACTIONS} | {"unmute": "mute"}
_LONGEST_LINE = 200

TYPED_TOO_LATE = "That round was over, so what you typed was not sent. It cost nothing."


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


async def run_line(session: PlaySession, line: str, round: int | None = None) -> None:
    """Does what the line asks, or says why not. A guess is for the `round` in which it was
    entered, if that is given."""
    question, session.asked = session.question, None
    said = harmless(line).lower()
    try:
        if len(line) > _LONGEST_LINE:
            raise ValueError(f"A line has at most {_LONGEST_LINE} characters.")
        if question and said in ("y", "yes"):
            await _act(session, question.line, confirmed=True)
        elif question and said in ("n", "no", ""):
            session.output.say("Nothing was changed.")
        elif read_action(session, line) or said.startswith("/"):
            await _act(session, line, confirmed=not session.options.interactive)
        elif session.state.settings.rules.reverse:
            await session.game.answer(_read_answer(line))
        else:
            await _guess(session, read_number(line), round or len(session.state.rounds))
    except (Refusal, ValueError) as reason:
        session.output.say(harmless(str(reason)))


async def _act(session: PlaySession, line: str, confirmed: bool) -> None:
    named = read_action(session, line)
    if named is None:
        raise ValueError("There is no such command: ? lists them.")
    action, argument = named
    if not confirmed and (warning := action.warning(session, argument)):
        session.asked = Question(f"{warning} (y/n)", line, session.phase)
    else:
        await action.run(session, argument)
    session.changed.set()


def _read_answer(line: str) -> Direction:
    said = harmless(line.replace("_", " ")).lower().rstrip(".!")
    for direction, spellings in _ANSWERS.items():
        if said in spellings:
            return direction
    raise ValueError("Answer too low, too high or correct.")


async def _guess(session: PlaySession, value: int, round: int) -> None:
    game, turn = session.game, session.game.turn
    clues = turn.clues if turn and turn.round == round else ()
    if earlier := next((clue for clue in clues if clue.value == value), None):
        told = words.clue_text(session.state.settings, earlier)
        session.output.say(f"Already tried, so it is free: {told}")
        return
    # It stays on this list if the wait is cancelled or the server is lost, and is then reported.
    session.unanswered.append(value)
    try:
        await game.guess(value, round)
    except Refusal as refusal:
        session.unanswered.remove(value)
        played = game.state.round_numbered(round)
        claimed = refusal.code == "not_a_player" and game.state.claim
        if not (claimed or (refusal.code == "round_not_open" and played and played.started)):
            raise
        session.output.say(f"{value:,} came too late for round {round}. It cost nothing.")
    else:
        session.unanswered.remove(value)
