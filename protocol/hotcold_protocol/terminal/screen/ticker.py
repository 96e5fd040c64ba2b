"""The row above the body: reactions or the connections, any view link, and how many watch."""

from hotcold_protocol.terminal.commands import audience
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import connections
from hotcold_protocol.terminal.views.lines import Line, apart, text
from hotcold_protocol.wire.vocabulary import Reaction

EMOJI: dict[Reaction, str] = {
    "clap": "👏",
    "wow": "😮",
    "laugh": "😂",
    "ouch": "😖",
    "fire": "🔥",
    "think": "🤔",
}
_SHOWN_SECONDS = 4
_MOST_SHOWN = 8


class Ticker:
    def __init__(self) -> None:
        self._shown: list[tuple[float, str]] = []

    def draw(self, session: PlaySession, now: float, width: int) -> Line:
        for reacted in audience.take_reactions(session):
            said = audience.reaction_text(session.state, reacted)
            self._shown.insert(0, (now, f"{EMOJI[reacted.reaction]} {said}"))
        recent = (row for row in self._shown[:_MOST_SHOWN] if now < row[0] + _SHOWN_SECONDS)
        self._shown = [] if session.muted else list(recent)
        reactions = text("   ".join(said for _, said in self._shown), "warm")
        if not self._shown:
            reactions = text(connections.of_race(session.state, session.me, session.away), "faint")
        watchers = session.game.watchers
        notices = text(audience.view_notice(session.state, session.me), "warm")
        notices += text(f"  {watchers:,} watching" * bool(watchers), "faint")
        return apart(reactions, notices, width)
