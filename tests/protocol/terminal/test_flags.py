"""The flags of play, watch and replay, and the manual's word on them."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hotcold_protocol.terminal.commands.actions import ACTIONS
from hotcold_protocol.wire.commands import Create
from hotcold_server.cli.players.playing import app

MANUAL = (Path(__file__).parents[3] / "docs/terminal.md").read_text("utf-8")


def flags_of(command):
    said = CliRunner().invoke(app, [command, "--help"], env={"COLUMNS": "200"}).output
    return set(re.findall(r"--[a-z-]+", said))


def test_every_field_of_create_has_a_flag():
    fields = {"--" + field.replace("_", "-") for field in Create.__struct_fields__}
    assert fields - flags_of("play") == {"--id"}


def test_every_flag_reaches_the_server(piped, rival):
    flags = [
        "--mode",
        "both",
        "--low",
        "-1,000",
        "--high",
        "1_000",
        "--challenge",
        "--assist",
        "--seats",
        "3",
        "--rounds",
        "2",
        "--format",
        "sprint",
        "--rivals-see",
        "heat",
        "--spectators-see",
        "everything",
        "--public",
        "--invite-only",
        "--countdown-seconds",
        "0.5",
        "--round-seconds",
        "30",
        "--made-up-names",
        "--late-join",
        "--manual-start",
        "--no-reactions",
        "--first-to",
        "2",
        "--key",
        "lesson",
    ]
    (code,) = {piped("play", *flags).hear(r"Match (\w{6})")[1] for _ in range(2)}
    ben = rival()
    ben.send("watch", match=code)
    switches = "challenge assist public invite_only made_up_names late_join manual_start"
    del ben.events[0]["settings"]["mode_rules"]
    assert ben.events[0]["settings"] == dict.fromkeys(switches.split(), True) | {
        "mode": "both",
        "low": -1000,
        "high": 1000,
        "seats": 3,
        "rounds": 2,
        "format": "sprint",
        "rivals_see": "heat",
        "spectators_see": "everything",
        "countdown_seconds": 0.5,
        "round_seconds": 30,
        "first_to": 2,
        "reactions": False,
    }


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("play ABC234 --rounds 3", "does not go with --rounds"),
        ("play --quick --daily", "does not go with --daily"),
        ("play --daily --bots 1", "does not go with --bots"),
        ("play --daily --rush", "does not go with --rush"),
        ("play --quick --no-reactions", "does not go with --no-reactions"),
        ("play --rush --format duel", "needs the format sprint"),
        ("play --rush --rounds 3", "from 1 to 3"),
        ("play http://a.example/m/ABC234#view=abc", "gives no seat"),
        ("play --high 1000", "always 1–100"),
        ("play --mode hilo --high 1.000", "Whole numbers only"),
        ("play --seats 2 --bots 2", "needs 3 seats"),
        ("play --mode reverse --bots 1", "Reverse has no bots"),
        ("play --level easy", "needs --bots or --quick"),
        ("play --mode hard", "'--mode': 'hard' is not one of casual, classic"),
        ("play --bots 100", "100 seats"),
        ("play --bots -1", "100 seats"),
        ("play --round-seconds nan", "round_seconds"),
        ("play --name " + "x" * 25, "at most 24"),
        ("play HELLO", "not a match code"),
        ("watch HELLO", "not a match code"),
        ("replay ABC234 --speed -1", "--speed"),
    ],
)
def test_wrong_usage_is_refused_before_connecting(server, words, says):
    result = CliRunner().invoke(app, [*words.split(), "--server", server], env={"COLUMNS": "200"})
    assert result.exit_code == 2
    assert says in result.output


def test_the_manual_names_every_flag_and_command():
    flags = set.union(*map(flags_of, ("play", "watch", "replay"))) - {"--help"}
    assert flags - set(re.findall(r"--[a-z-]+", MANUAL)) == set()
    assert {action.word for action in ACTIONS} - set(re.findall(r"`/(\w+)", MANUAL)) == set()


@pytest.mark.parametrize("example", re.findall(r"(?m)^(?:printf .*\| )?hotcold play.*", MANUAL))
def test_the_manuals_examples_begin_a_game(piped, example):
    words = shlex.split(example, comments=True)
    ana = piped(*words[words.index("hotcold") + 1 :])
    if words[0] == "printf":
        ana.send(*words[1].split(r"\n")[:-1])
        assert ana.finish() == 0
        ana.hear("50 is")
    else:
        ana.hear(r"Match \w{6}")


def test_a_choice_is_read_in_any_letter_case(piped):
    flags = "--mode Expert --format SPRINT --rivals-see Heat --bots 1 --level Easy"
    ana = piped("play", *flags.split())
    for said in ("Expert. Find", "A sprint", "progress and temperatures", r"Easy \w+ \(bot\)"):
        ana.hear(said)
