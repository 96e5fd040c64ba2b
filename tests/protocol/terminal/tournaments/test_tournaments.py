"""Tournaments through the program: organising, entering, export and verify."""

import asyncio
import csv
import io
import json
import subprocess

import pytest

from hotcold_protocol.client import Refusal, connect
from hotcold_protocol.client.address import Target
from hotcold_protocol.terminal.session import joining
from hotcold_protocol.terminal.session.session import PlayOptions
from hotcold_protocol.terminal.tournaments.commands import Commands
from hotcold_protocol.terminal.tournaments.text import BoardText
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments.events import TableResult, TableScore
from tests.support.processes import HOTCOLD
from tests.support.terminal import CTRL_C, ENTER, Piped, Terminal
from tests.support.tournaments import QUICK_GAME, Cup, entrants, play_all


def hotcold(*words):
    done = subprocess.run([HOTCOLD, *map(str, words)], capture_output=True, encoding="utf-8-sig")
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout, done.stderr


def test_an_organiser_on_the_full_screen_and_an_entrant_in_a_pipe_play_a_final(server):
    game = "--game", "duel", "--rounds", 1, "--mode", "hilo"
    with Terminal(
        "tournament", "Knockout", *game, "--play", "--name", "Olga", "--server", server
    ) as olga:
        link = olga.see(r"To enter: (\S+)")[1]
        olga.type(f"start{ENTER}")
        olga.see("It takes 2 entrants to start, and there are 1")
        with Piped("play", link, "--name", "Bo") as bo:
            bo.hear("You are in. It starts when the organiser says.")
            olga.see("2 entered")
            olga.type(f"start{ENTER}")
            olga.see("Final: you face Bo. The winner is the champion.")
            olga.type(ENTER)
            bo.hear("Final: you face Olga")
            bo.hear("Type a number")
            olga.see("Your guess")
            olga.find_the_number()
            bo.send("leave")
            bo.hear("Olga beat Bo by forfeit")
            bo.hear("Olga is the champion. You came 2nd of 2.")
            assert bo.finish() == 0
        olga.see("You are the champion!")
        olga.type(CTRL_C)
        assert olga.finish() == 0
        olga.see(r"1  1-0-0 +Olga \(you, champion\)")


async def test_an_organiser_who_comes_back_after_the_end_can_still_rule(rig):
    opening = "tournament", "knockout", "--entrants", 2, "--no-watch", "--name", "Olga"
    link = (await asyncio.to_thread(hotcold, *opening, "--server", rig.url))[1].strip()
    entered = await entrants(rig.stack, [rig.url], "ana bo", link)
    (ana, cup), (_, his) = entered.values()
    await his.withdraw()
    await cup.until(lambda _: cup.board.ended)
    words = [HOTCOLD, "tournament", link, "--name", "Olga"]
    await asyncio.to_thread(subprocess.run, words, input=b"award Ana\n", check=True, timeout=60)
    await cup.until(lambda _: cup.board.champion)
    assert cup.board.champion == ana.player


async def test_a_finished_tournament_is_exported_and_verified(rig, tmp_path):
    def run(*words):
        return asyncio.to_thread(hotcold, *words)

    async with connect(rig.url) as olga:
        cup = await olga.create_tournament("round_robin", entrants=3, game=QUICK_GAME)
    await play_all(await entrants(rig.stack, [rig.url], "ana bo =cy", cup.code))
    status, log, _ = await run("export", cup.link)
    assert (status, json.loads(log.splitlines()[-1])["type"]) == (0, "tournament_ended")
    status, out, _ = await run("verify", cup.code.lower(), "--server", rig.url)
    assert (status, "results of 3 tables follow from verified matches" in out) == (0, True)

    (file := tmp_path / "cup.jsonl").write_text(log)
    for table, flags in (("standings", ["--format", "csv"]), ("results", ["--table", "results"])):
        rows = list(csv.DictReader(io.StringIO((await run("export", file, *flags))[1])))
        _, headers, body = await rig.get(f"/api/tournaments/{cup.code}/{table}.csv")
        assert rows == list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))
        assert (len(rows), "attachment" in headers["Content-Disposition"]) == (3, True)

    file.write_text(log.replace('"rounds":[1,1]', '"rounds":[1,0]', 1))
    status, _, errors = await run("verify", file, "--server", rig.url)
    assert (status, "score.rounds is [1,0], but the rules give [1,1]" in errors) == (1, True)
    assert "one of its tables" in (await run("replay", file))[2]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["tournament", "league"], 2, "none of knockout, round_robin, swiss, ladder"),
        (["tournament", "round-robin", "--entrants", 17], 2, "from 2 to 16"),
        (["play", "http://127.0.0.1:1/t/ABC"], 2, "not a tournament's code"),
        (["watch", "TABC234"], 1, "No tournament has that code"),
    ],
)
def test_the_commands_name_what_is_wrong(server, words, status, cause):
    given, _, errors = hotcold(*words, "--server", server)
    assert (given, cause in " ".join(errors.split())) == (status, True), errors


class Heard(list):
    say = list.append

    def show(self, title, lines):
        self += lines


async def test_a_friend_with_a_tables_code_is_pointed_to_its_tournament(rig):
    async with connect(rig.url) as eve, connect(rig.url) as friend:
        cup = await eve.create_tournament("own_pace")
        await cup.enter()
        await cup.until(lambda _: cup.table_waiting)
        with pytest.raises(Refusal, match=f"hotcold play {cup.link}"):
            await joining.join(friend, Target((await cup.sit()).code, None), True, Heard())


async def test_typed_commands_find_entrants_and_tables_by_name(rig):
    olga = await rig.stack.enter_async_context(connect(rig.url))
    cup = await olga.create_tournament("round_robin", entrants=4)
    await entrants(rig.stack, [rig.url], ["ann lee", "anna", "bo", "cy"], cup.code)
    await cup.until(lambda _: len(cup.board.tables) == 2)
    commands, table = Commands(olga, cup, heard := Heard(), PlayOptions()), cup.board.tables[0]
    winner = BoardText(cup.board).name(table.players[0])
    assert await commands.run("/WATCH") == await commands.run(f"watch {winner}") == table.match
    for line in ("remove an", "remove zed", "remove", "50", "end"):
        await commands.run(line)
    assert [said.split()[0] for said in heard] == ["That", "Nobody", "Add", "You", "That"]
    await commands.run(f"award  {winner.upper()} {table.match.lower()}")
    await commands.run(f"draw {table.match}")
    await commands.run("remove ann l")
    await commands.run("end now")
    acts = [act.text.split()[2] for act in cup.board.acts]
    assert (acts, len(heard)) == (["awarded", "ruled", "removed", "ended"], 5)


def test_a_result_names_the_winner_first_and_turns_the_figures_with_the_names():
    cup = Cup("ladder", "ana bo")
    cup.do("ana", c.Challenge)
    cup.do("bo", c.Challenge)
    cup.report(cup.table("ana"), TableResult("played", "bo", TableScore((2, 5))))
    text = BoardText(cup.board, "ana")
    assert text.results()[1].endswith("  Bo beat Ana, 5–2 (+50, -50).")
    assert text.standings() == [
        "  #  Rating  Won-drawn-lost",
        "  1   1550?  1-0-0           Bo",
        "  2   1450?  0-0-1           Ana (you)",
    ]


def test_one_who_is_challenged_is_told_how_to_answer():
    cup = Cup("ladder", "ana bo")
    cup.do("ana", c.Challenge, "bo")
    assert BoardText(cup.board, "ana").challenges() == ["Ana challenges Bo."]
    assert BoardText(cup.board, "bo").challenges() == [
        "Ana challenges you. Type challenge Ana to accept, or cancel Ana."
    ]


def test_an_own_pace_race_is_played_in_two_sittings_and_leads_to_the_next(server, tmp_path):
    game = "--mode", "hilo", "--high", 2, "--rounds", 2, "--closes-in", "3 days"
    link = hotcold("tournament", "own-pace", *game, "--no-watch", "--server", server)[1].strip()

    def sitting(*words, typed):
        done = subprocess.run([HOTCOLD, *words], input=typed, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    said = sitting("play", link, "--name", "Bo", typed="invite\nqr\nresign\n")
    assert "To come back" in said
    assert f"in a browser:\n  {link}\n" in said and f"Scan to open {link}" in said
    assert "You found 0 of 2" in sitting("play", link, "--name", "Bo", typed="resign\n")
    typed = f"hunts 2\nsee now\nhunts 2\nend now\nagain\nprogress {tmp_path}/run.csv\n"
    said = sitting("tournament", link, typed=typed)
    assert said.index("sealed") < said.index("The numbers") < said.index("Bo: out of the round")
    (row,) = csv.DictReader((tmp_path / "run.csv").read_text("utf-8-sig").splitlines())
    assert (row["race"], row["name"], row["status"], row["found"]) == ("1", "Bo", "finished", "0")
    assert link not in sitting("play", link, "--name", "Bo", typed="")
    assert hotcold("verify", link)[0] == 0
