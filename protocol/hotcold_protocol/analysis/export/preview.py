"""What a chat shows of a link: who invites you to what, or who won.

A preview is made from what any spectator is sent, and names one player at most. Chats keep it for
days, so it leaves out what soon changes, such as the free seats or the score so far.
"""

from collections.abc import Collection
from typing import NamedTuple

from hotcold_protocol.analysis.wording import counted, game_name
from hotcold_protocol.rules.tournaments.systems import SYSTEMS
from hotcold_protocol.wire.summaries import MatchResult, MatchSummary
from hotcold_protocol.wire.tournaments.reports import TournamentBoard
from hotcold_protocol.wire.vocabulary import Settings

_PLAY = "Guess the number in your browser. No account needed."
_WATCH = "Watch it in your browser."
_REPLAY = "See the replay, and play a game of your own."


class Preview(NamedTuple):
    """Plain text. It holds names as they were typed, so HTML must escape it."""

    title: str
    description: str


def match_preview(match: MatchSummary, removed: Collection[str] = ()) -> Preview:
    """Nobody who was `removed` is named, since it may have been for their name."""
    names = {one.player: one.name for one in match.players if one.player not in removed}
    settings, host = match.settings, names.get(match.host or "")
    what, game = _what(match), _game(settings)
    if match.kind == "ghost_offer":
        ghost = next(iter(names.values()), "this ghost")
        return Preview(f"Can you beat {ghost}?", f"{game} Race their ghost. {_PLAY}")
    if match.tournament and settings.seats == 1:
        # In a race at each player's own pace, an entrant's score is for the standings to tell.
        return Preview("A table in a tournament", game)
    if match.result:
        if not match.rounds:
            return Preview("This match closed before anyone played", _PLAY)
        return Preview(_outcome(match, match.result, names), f"{game} {_REPLAY}")
    takes_players = settings.late_join if match.round else not match.tournament
    if takes_players and not (settings.seats == 1 and match.players):
        inviting = f"{host} invites you" if host else "You are invited"
        return Preview(f"{inviting} to {what}", f"{game} {_PLAY}")
    title = f"{host} invites you to watch {what}" if host else f"Watch {what}"
    return Preview(title, f"{game} {_WATCH}")


def tournament_preview(board: TournamentBoard) -> Preview:
    names = {row.player: row.name for row in board.standings if row.status != "removed"}
    system, game = SYSTEMS[board.settings.system].title, _game(board.settings.game)
    what, about = board.name or "a tournament", f"{system}. {game}"
    if board.ended:
        champion = names.get(board.champion or "")
        title = f"{champion} won {what}" if champion else f"{board.name or 'A tournament'} is over"
        return Preview(title, f"{about} See the standings.")
    if not board.takes_entries:
        return Preview(f"Watch {what}", f"{about} {_WATCH}")
    organiser = names.get(board.organiser)
    inviting = f"{organiser} invites you" if organiser else "You are invited"
    return Preview(f"{inviting} to {what}", f"{about} {_PLAY}")


def _what(match: MatchSummary) -> str:
    settings = match.settings
    if match.kind in ("daily", "ghost_race"):
        return "the daily number" if match.kind == "daily" else "a ghost race"
    if settings.seats == 1:
        return "a solo game"
    if settings.goal:
        return "a Rush"
    return "a duel" if settings.format == "duel" and settings.seats == 2 else "a race"


def _game(settings: Settings) -> str:
    name = game_name(settings.mode, settings.low, settings.high).capitalize()
    if settings.goal:
        return f"{name}, first to {settings.goal}."
    return f"{name}, {counted(settings.rounds, 'round')}." if settings.rounds > 1 else f"{name}."


def _outcome(match: MatchSummary, result: MatchResult, names: dict[str, str]) -> str:
    what, settings = _what(match), match.settings
    if len(result.winners) > 1:
        return f"{len(result.winners)} players share first place in {what}"
    winner = next((row for row in result.standings if row.won), None)
    if winner is None or winner.player not in names or settings.rules.reverse:
        return f"The replay of {what}"
    name = names[winner.player]
    if settings.seats == 1:
        number = what if match.kind == "daily" else "the number"
        found = counted(winner.rounds_found, "number") if settings.rounds > 1 else number
        return f"{name} found {found} in {counted(winner.guesses, 'guess')}"
    rivals = [row.rounds_won for row in result.standings if row is not winner]
    by_score = settings.goal and len(rivals) == 1 and winner.rounds_won == settings.goal
    return f"{name} won {what}" + (f" {winner.rounds_won}–{rivals[0]}" if by_score else "")
