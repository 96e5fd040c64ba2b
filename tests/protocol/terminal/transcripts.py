"""The terminal's wording, in one transcript for each interface. Other tests pin only results.

After a change of wording, run `python -m tests.protocol.terminal.transcripts` and read the diff.
"""

import asyncio
import io
from contextlib import redirect_stdout
from pathlib import Path

from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.review.summary import summary
from hotcold_protocol.analysis.stage.stage import finished_stage
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.decide import NOBODY, NoteAway
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.terminal.plain.replay import print_playback
from hotcold_protocol.terminal.session.pacing import Moment
from hotcold_protocol.terminal.session.playback import Playback
from hotcold_protocol.terminal.text import connections, reports
from hotcold_protocol.terminal.views import layout
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire import commands as c
from tests.protocol.analysis.matches import race
from tests.protocol.terminal.text.test_reports import BOARD, PROFILE
from tests.support.games import table

FOLDER = Path(__file__).parent


def play(game, moves):
    """Moves such as "ana 50, bo 25", a second apart."""
    for move in moves.split(", "):
        player, value = move.split()
        game.wait(1_000)
        game.guess(player, int(value))


def solo_loss():
    game = table("ana", mode="expert")
    play(game, "ana 50, ana 60")
    yield game
    play(game, "ana 1, ana 2, ana 3, ana 4, ana 40")
    yield game


def duel():
    game = table("ana", "bo", rounds=2, countdown_seconds=3, secrets=[37, 80])
    game.wait(3_000)
    play(game, "ana 50, bo 90, ana 60, bo 30, bo 36, ana 37, bo 37")
    yield game
    game.wait(3_000)
    play(game, "ana 50, bo 50, ana 80, bo 99, bo 80")
    yield game


def rush_with_a_photo_finish():
    game = table("ana", seats=2, countdown_seconds=2, round_trips={"ana": 20, "bo": 300})
    game.do("ana", c.SetRace, "sprint", 2, spectators_see="everything")
    game.join("bo")
    yield game
    game.wait(2_000)
    play(game, "bo 50, ana 50, ana 37")
    game.now += 400
    game.guess("bo", 37)
    yield game
    game.wait(2_000)
    play(game, "bo 50, ana 10, bo 31, bo 37")
    game.wait(400)
    yield game


def rush_of_three():
    game = table("ana", "bo", "cy", format="sprint", first_to=2, countdown_seconds=2)
    for winner in ("ana", "bo", "cy"):
        game.wait(2_000)
        play(game, f"ana 50, bo 50, cy 50, {winner} 37")
    yield game
    game.wait(2_000)
    game.do("bo", c.Leave)
    play(game, "cy 37")
    yield game


def claimed_win():
    game = table("ana", "bo", format="sprint", first_to=5)
    play(game, "bo 37, ana 50")
    game.wait(15_000)
    game.send(NOBODY, NoteAway("bo"))
    yield game
    game.do("ana", c.ClaimWin)
    yield game


STORIES = (solo_loss, duel, rush_with_a_photo_finish, rush_of_three, claimed_win)


def plain():
    with redirect_stdout(io.StringIO()) as said:
        for story in STORIES:
            *_, game = story()
            print(f"## {story.__name__}")
            asyncio.run(print_playback(Playback(game.seen_by()), 0))
        judged = review(race("classic").seen_by(), 1)
        print("## reports", reports.review_text(judged), reports.class_text(judged), sep="\n")
        print(reports.profile_text(PROFILE, "https://example.org"))
        print(reports.leaderboard_text(BOARD))
    return said.getvalue()


def screen():
    lines = []
    for story in STORIES:
        for step, game in enumerate(story(), start=1):
            lines += [f"## {story.__name__}, {step}", *_picture(game, "ana")]
        stage = finished_stage(fold(game.seen_by()), 1)
        staged = {"moment": Moment(stage, stage.beats, over=True), "stage_is_playing": True}
        lines += [f"## {story.__name__}, on the stage", *_picture(game, None, **staged)]
    return "\n".join(lines) + "\n"


def _picture(game, viewer, **parts):
    events = game.seen_by(viewer)
    state = fold(events)
    stages = {one.number: finished_stage(state, one.number) for one in state.rounds if one.ended}
    parts["summary"] = summary(events) if state.ended else None
    scene = Scene(state, viewer, game.now, verify(events), stages=stages, away=state.away, **parts)
    drawn = ("".join(words for _, words in line) for line in layout.body(scene, 76, 18))
    notes = connections.of_race(state, viewer, state.away), connections.absent_rivals(state, viewer)
    return [line.rstrip() for line in (*drawn, *filter(None, notes))]


TRANSCRIPTS = {"plain/transcript.txt": plain, "screen/transcript.txt": screen}

if __name__ == "__main__":
    for name, written in TRANSCRIPTS.items():
        (FOLDER / name).write_text(written(), "utf-8")
