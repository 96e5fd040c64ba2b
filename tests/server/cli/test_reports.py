import asyncio
import csv
import io
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from hotcold_protocol.analysis.solver.best_guess import best_guess
from hotcold_protocol.client import Disconnected, Refusal, connect
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.terminal.identity import load_token
from tests.support.games import table
from tests.support.processes import HOTCOLD, ServerProcess, free_port, wait_for

DOCS = Path(__file__).parents[3] / "docs"


def hotcold(*arguments, status=0, **options):
    """What the command wrote: its output, or after a failure its one line of error."""
    done = subprocess.run([HOTCOLD, *map(str, arguments)], capture_output=True, **options)
    error = done.stderr.decode()
    assert (done.returncode, "Traceback" in error) == (status, False), error
    assert status != 1 or error.count("\n") == 1
    return error if status else done.stdout.decode()


def play(server, name, matches=1, finish=True):
    """Solo matches under the identity that the terminal has for this name. Gives the last code."""

    async def playing():
        async with connect(server, name=name, token=load_token(server, name)) as client:
            for _ in range(matches):
                game = await client.create()
                if finish:
                    async for turn in game.turns():
                        await game.guess(best_guess(turn.settings, turn.clues))
            return game.code

    return asyncio.run(playing())


@pytest.fixture
def saved(tmp_path):
    """The game that the manual's examples use."""
    game = table("ana", secret=37)
    for value in (50, 25, 37):
        game.now += 2500
        game.guess("ana", value)
    path = tmp_path / "game.jsonl"
    path.write_bytes(game.export().replace(b'"Ana"', '"Zoë"'.encode()))
    return path


@pytest.mark.parametrize("page", ["review.md", "exports.md"])
def test_the_manual_s_examples(page, saved):
    text = (DOCS / page).read_text()
    blocks = re.findall(r"```console\n(.*?)```", text, re.DOTALL)
    examples = [step.split("\n", 1) for block in blocks for step in block.split("$ ")[1:]]
    assert examples
    env = {**os.environ, "COLUMNS": "80"}
    for command, shown in examples:
        script = f"PATH={shlex.quote(str(Path(HOTCOLD).parent))}:$PATH; {command} 2>&1"
        done = subprocess.run(["sh", "-c", script], cwd=saved.parent, env=env, capture_output=True)
        assert done.stdout.decode("utf-8-sig").splitlines() == shown.splitlines()
    for sample in re.findall(r"```json\n(.*?)```", text, re.DOTALL):
        assert sample in saved.read_text()


def test_a_match_is_exported_verified_and_reviewed_by_code_link_or_file(server, tmp_path):
    code = play(server, "=1+1")
    link, path = f"{server}/m/{code}", tmp_path / "match.jsonl"
    path.write_text(hotcold("export", code.lower(), "--server", server))
    assert json.loads(path.read_text().splitlines()[-1])["type"] == "match_ended"
    # The link's own server counts, not the one in the environment.
    elsewhere = {**os.environ, "HOTCOLD_SERVER": f"127.0.0.1:{free_port()}"}
    assert "1 finished round is right" in hotcold("verify", link, env=elsewhere)
    assert "1 finished round is right" in hotcold("verify", path)
    assert "accuracy 100%" in hotcold("review", link)
    written = hotcold("export", link, "--format", "csv", "--table", "rounds")
    assert written.encode() == asyncio.run(fetch(server, f"/api/matches/{code}/rounds.csv"))
    [row] = csv.DictReader(io.StringIO(written))
    assert (row["name"], row["found"]) == ("'=1+1", "True")


def test_a_table_with_decimal_commas_is_the_same_by_flag_and_by_route(server):
    code = play(server, "Ana")
    link, route = f"{server}/m/{code}", f"/api/matches/{code}/guesses.csv?decimal_comma="
    written = hotcold("export", link, "--decimal-comma")
    assert re.search(r";\d+,\d+;", written)
    assert written.encode() == asyncio.run(fetch(server, f"{route}true"))
    with pytest.raises(Refusal, match="decimal_comma"):
        asyncio.run(fetch(server, f"{route}perhaps"))
    assert "needs --format" in hotcold(
        "export", link, "--decimal-comma", "--format=jsonl", status=2
    )


def test_each_report_as_json_is_what_its_route_gives(server):
    code = play(server, "Zoë")
    at, ascii_only = ("--server", server, "--json"), {**os.environ, "PYTHONIOENCODING": "ascii"}

    def route(path):
        return json.loads(asyncio.run(fetch(server, path)))

    review = json.loads(hotcold("review", code, *at, env=ascii_only))
    assert review == route(f"/api/matches/{code}/review?round=1")
    assert review["players"][0]["name"] == "Zoë"
    player = review["players"][0]["player"]
    profile = wait_for(lambda: (found := route(f"/api/players/{player}"))["matches"] and found)
    assert json.loads(hotcold("stats", player, *at)) == profile
    assert json.loads(hotcold("leaderboard", *at)) == route("/api/leaderboard?mode=classic")
    assert json.loads(hotcold("export", code, *at).splitlines()[-1])["type"] == "match_ended"
    assert "CSV only" in hotcold("export", code, *at, "--table", "rounds", status=2)


@pytest.mark.parametrize(("cut", "status", "seq"), [(None, 0, None), (-20, 1, 8)])
def test_verify_as_json_gives_either_verdict_and_the_same_status(saved, cut, status, seq):
    saved.write_bytes(saved.read_bytes()[:cut])
    done = subprocess.run([HOTCOLD, "verify", saved, "--json"], capture_output=True)
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["ok"], verdict["seq"]) == (status, not status, seq)


def test_an_open_match_verifies_so_far_and_has_no_review(server):
    link = f"{server}/m/{play(server, 'Ana', finish=False)}"
    assert "Round 1 is still open" in hotcold("verify", link)
    assert "Round 1 has not ended yet" in hotcold("review", link, status=1)


def test_a_file_saved_again_on_windows_verifies(saved):
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert hotcold("verify", saved).startswith("Verified: 8 events")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda data: data[: data.index("ë".encode()) + 1], "cut off at event 2 (line 2)"),
        (lambda data: b"".join(data.splitlines(True)[:5]), "Event 6 is missing"),
        (lambda data: data.replace(b'"hot"', b'"tepid"'), "breaks at event 5"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "newer than this hotcold"),
        (lambda data: data.decode().encode("utf-16"), "in UTF-8"),
        (lambda _: b'{"type":"hotcold_dump","version":1}\n', "hotcold admin import"),
    ],
    ids=["cut in a letter", "cut between lines", "unreadable", "newer", "UTF-16", "dump"],
)
def test_a_spoiled_file_does_not_verify(saved, spoil, said):
    saved.write_bytes(spoil(saved.read_bytes()))
    assert said in hotcold("verify", saved, status=1)


def test_a_review_of_a_cut_off_file_shows_what_there_is_and_fails(saved):
    saved.write_bytes(saved.read_bytes()[:-20])
    done = subprocess.run([HOTCOLD, "review", saved], capture_output=True, text=True)
    assert (done.returncode, "accuracy 71%" in done.stdout) == (1, True)
    assert "cut off at event 8" in done.stderr


def test_a_review_of_a_changed_secret_says_what_verify_says(saved):
    saved.write_bytes(saved.read_bytes().replace(b'"secret":37', b'"secret":73'))
    said = hotcold("review", saved, status=1)
    assert "commitment" in said
    assert said == hotcold("verify", saved, status=1)


def test_the_csv_module_reads_a_table_as_the_manual_says(saved):
    (encoding,) = re.findall(r'encoding="(.*?)"', (DOCS / "exports.md").read_text())
    written = hotcold("export", saved, "--format", "CSV").encode()
    rows = csv.DictReader(io.StringIO(written.decode(encoding), newline=""))
    assert [row["match"] for row in rows] == ["ABC234"] * 3


def test_a_name_is_not_taken_for_a_player_id(server):
    assert "--name 'Ana B'" in hotcold("stats", "Ana B", "--server", server, status=2)
    assert hotcold("stats", "Bot-Steady", "--server", server)


def test_a_review_prints_where_the_output_has_no_unicode(saved):
    text = hotcold("review", saved, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert "Zo?: found it in 3 guesses" in text


def test_what_is_not_there_is_one_line(server, tmp_path):
    assert "There is no file" in hotcold("verify", tmp_path / "missing.jsonl", status=1)
    assert "No match has that code" in hotcold("export", f"{server}/m/ZZZZZZ", status=1)
    nowhere = f"127.0.0.1:{free_port()}"
    assert "nothing answers there" in hotcold("leaderboard", "--server", nowhere, status=1)


def test_wrong_usage(saved):
    assert "--table" in hotcold("export", saved, "--format", "jsonl", "--table", "rounds", status=2)
    assert "reverse" in hotcold("leaderboard", "--mode", "reverse", status=2)
    assert "not both" in hotcold("stats", "f00d", "--name", "Ana", status=2)


def test_stats_page_through_your_matches_and_show_others_no_code(tmp_path):
    with ServerProcess(tmp_path, "--memory", "--commands-per-second", 0) as node:
        at = ("--server", node.url)
        code = play(node.url, "Zoë", matches=21)
        first = wait_for(
            lambda: "21 matches" in (text := hotcold("stats", "--name", "Zoë", *at)) and text
        )
        assert f"{node.url}/m/{code}" in first
        second = hotcold("stats", "--name", "Zoë", *first.split()[-2:], *at)
        assert (first.count("/m/"), second.count("/m/"), "--before" in second) == (20, 1, False)

        *_, name, _, rounds, player = hotcold("leaderboard", "--period", "today", *at).split()
        assert (name, rounds) == ("Zoë", "21")
        public = hotcold("stats", player, *at)
        assert ("Zoë: 21 matches" in public, "/m/" in public) == (True, False)
        assert "not finished a match" in hotcold("stats", *at)


async def test_fetch_tells_a_refusal_from_something_that_is_no_hotcold(server):
    with pytest.raises(Refusal) as refusal:
        await fetch(server, "/api/matches/ZZZZZZ/events")
    assert refusal.value.code == "no_such_match"

    answers = [b"HTTP/1.1 502 Bad\r\n\r\n<html>", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"]

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(answers.pop(0))
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as proxy:
        for cause in ("HTTP status 502", "not a whole HTTP response"):
            with pytest.raises(Disconnected, match=cause):
                await fetch(f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}", "/api/daily")
