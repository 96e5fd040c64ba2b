import json
import random
from contextlib import suppress

import pytest

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.export.tables import guesses_csv, rounds_csv
from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.terminal.text.reports import class_text, review_text
from hotcold_protocol.wire.events import UnknownEvent
from hotcold_protocol.wire.replies import Refusal
from tests.protocol.analysis.matches import FINISHED, race

GAME = race("classic")
TEXT = GAME.export().decode()
LINES = TEXT.splitlines()


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\n" + TEXT.replace("\n", " \n\t\n\n"),
        "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in LINES),
        TEXT.replace('"seq":', '"from_a_newer_server":[1],"seq":'),
    ],
    ids=["clean", "no last newline", "CRLF", "CR", "blank lines", "re-encoded", "new fields"],
)
def test_a_resaved_file_reads_the_same(text):
    log = read_log(text)
    assert (log.events, log.problem) == (GAME.seen_by(None), None)


def test_a_name_may_hold_a_long_number_or_a_line_separator():
    name = "1" * 20 + "\u2028"
    assert read_log(TEXT.replace('"Ana"', f'"{name}"')).events[1].name == name


def test_a_file_cut_anywhere_in_a_line_reads_up_to_it_and_says_where():
    for length in range(1, len(LINES[5])):
        log = read_log("\n\n".join([*LINES[:5], LINES[5][:length]]))
        assert len(log.events) == 5
        assert log.problem == "The log is cut off at event 6 (line 11)."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINES[5].replace('"warm"', '"tepid"'), "tepid"),
        (LINES[5].replace('"guesses":1,', ""), "guesses"),
        (LINES[5].replace('"bo"', '"nobody"'), "not in the current round"),
        (LINES[5].replace('"value":50', '"value":' + "9" * 5000), "2^53"),
        (LINES[5].replace('"clue"', '"Clue "'), "'Clue '"),
        (LINES[6], "event 7 stands in its place"),
        ("[" * 100_000, "event 6"),
        ('{"a":' * 100_000, "event 6"),
        ("\x1b[2J", "malformed"),
    ],
    ids=range(9),
)
def test_a_spoiled_line_stops_the_log_and_is_named(line, cause):
    log = read_log("\n".join([*LINES[:5], line, *LINES[6:]]))
    assert len(log.events) == 5
    assert log.problem.startswith("The log breaks at event 6 (line 6): ")
    assert cause in log.problem


def test_an_event_of_an_unknown_type_keeps_its_place():
    seq = len(LINES) + 1
    log = read_log(TEXT + json.dumps({"type": "cheered", "match": "ABC234", "seq": seq, "at": 1}))
    assert (log.events[-1], log.problem) == (UnknownEvent("cheered", "ABC234", seq, 1), None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        (TEXT.replace('"seq":1,', '"seq":1.0,'), "got `float`.*seq"),
        ("match,round\n1,2", "not a hotcold log"),
        (json.dumps(json.loads(LINES[0]), indent=2), "one line of JSON"),
        ("\n".join(LINES[1:]), "event 2 stands in its place"),
        (TEXT.replace('"high":100', '"high":0', 1), "always 1–100"),
        ('{"type":"match_created","seq":1,"version":2,"settings":"other"}', "format 2.*Upgrade"),
    ],
    ids=range(7),
)
def test_what_is_no_log_says_why(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_log(text)


def spoil(chance, value):
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = spoil(chance, value[key])
        return value
    if isinstance(value, int):
        return chance.choice([0, -1, 1, 2, 37, value + 1, 2**53, -(2**53), 10**400, None])
    return chance.choice(
        [None, [], "", "ana", "bo", "\x1b[2J", "correct", "found", "reverse", "warmcold", "daily"]
    )


@pytest.mark.parametrize("kind", FINISHED)
def test_no_hostile_file_gets_past_the_stated_errors(kind):
    chance, lines = random.Random(kind), FINISHED[kind]().export().splitlines()
    for _ in range(25):
        events = [json.loads(line) for line in lines]
        for _ in range(chance.randint(0, 2)):
            events.insert(chance.randrange(1, len(events)), dict(chance.choice(events)))
        events = [{**event, "seq": seq} for seq, event in enumerate(events, start=1)]
        for _ in range(chance.randint(1, 3)):
            spoil(chance, chance.choice(events))
        try:
            log = read_log("\n".join(map(json.dumps, events)))
        except ValueError:
            continue
        said = [log.problem or "", verify(log.events).message]
        said += [guesses_csv(log.events).decode(), rounds_csv(log.events).decode()]
        if chance.random() < 0.2:
            with suppress(Refusal):
                report = review(log.events, 1)
                said += [review_text(report), class_text(report)]
        assert "\x1b" not in "".join(said)
