"""Dumps as files: however they were saved, whatever has happened to them."""

import gzip
import io
import lzma
import os
from types import SimpleNamespace

import pytest

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.tournaments.commands import EndTournament
from hotcold_server.admin.dump_file import LONGEST_LINE, NewDump, read_lines
from hotcold_server.admin.dump_reader import read_dump
from tests.support.seasons import played
from tests.support.tournaments import Cup

GAMES = [played(number, {"zoë": [2]}) for number in range(3)]
CODES = [game.code for game in GAMES]


def dump_of(*games, notes=(), tournaments=0):
    footer = {
        "type": "end_of_dump",
        "matches": len(games) - tournaments,
        "tournaments": tournaments,
    }
    events = [event for game in games for event in game.events]
    lines = [{"type": "hotcold_dump", "version": 1}, *events, *notes, footer]
    return b"".join(encode(line) + b"\n" for line in lines)


def read(data):
    """The logs that come out of a file, and why not all did."""
    logs, source = [], io.BufferedReader(io.BytesIO(data)) if isinstance(data, bytes) else data
    try:
        for log in read_dump(read_lines(source, lambda _: None)):
            logs.append(log)
    except ValueError as error:
        return logs, str(error)
    return logs, None


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_it_reads_the_same_however_it_was_saved(encoding, packed):
    text = dump_of(*GAMES).decode().replace("\n", "\r\n")
    logs, fault = read(packed(text.encode(encoding)))
    assert ([log.events for log in logs], fault) == ([game.events for game in GAMES], None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lzma.compress(dump_of(*GAMES)), "packed with xz"),
        (gzip.compress(dump_of(*GAMES))[:-30], "cut off or damaged"),
        (b"SQLite format 3\0\xff\xfe", "not a dump"),
        (b"{}\n", "not a dump"),
        (b"", "not a dump"),
        (dump_of(*GAMES) * 2, "after the end"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_good_is_refused_with_its_cause(data, cause):
    assert cause in read(data)[1]


def test_an_endless_line_is_refused_at_its_limit():
    class Endless(io.RawIOBase):
        given = 0

        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:] = b"x" * len(buffer)
            self.given += len(buffer)
            assert self.given < 2 * LONGEST_LINE
            return len(buffer)

    assert "line 1 is longer" in read(io.BufferedReader(Endless()))[1]


@pytest.mark.parametrize(
    ("place", "old", "new", "cause"),
    [
        (0, b'"seats":1', b'"seats":1000000000', "settings"),
        (1, "Zoë".encode(), b"Z" * 5_000_000, "name of 5,000,000"),
        (1, "Zoë".encode(), b"Z" * 200, "name of 200"),
        (1, "Zoë".encode(), b"Zo\xeb", "not an event"),
        (3, b'"seq":4', b'"seq":5', "not the next event"),
        (3, b'"at":', b'"at":-', "not an event"),
        (-1, b"}", b"", "not an event"),
    ],
    ids=range(7),
)
def test_a_bad_line_costs_only_its_own_match(place, old, new, cause):
    line = encode(GAMES[1].events[place])
    assert old in line
    logs, fault = read(dump_of(*GAMES).replace(line, line.replace(old, new)))
    assert [log.state.code for log in logs] == [CODES[0], CODES[2]]
    assert cause in fault and len(fault) < 200


def test_a_tournament_past_the_limits_is_refused():
    data = dump_of(Cup("swiss", "ana", entrants=4), tournaments=1)
    assert read(data)[1] is None
    logs, fault = read(data.replace(b'"entrants":4', b'"entrants":1000000000'))
    assert logs == [] and "entrants" in fault


def test_an_earlier_dump_is_kept_only_if_it_has_a_match_that_the_store_has_lost(tmp_path):
    def write(data):
        with (new := NewDump(tmp_path / "games.jsonl")).writing() as file:
            file.write(data)
        return new

    (killed := tmp_path / "games.jsonl.abcd1234.partial").touch()
    os.utime(killed, (0, 0))
    write(dump_of(*GAMES))
    deleted = {"type": "deleted", "code": CODES[2], "at": 1}
    assert write(whole := dump_of(*GAMES[:2], notes=[deleted])).earlier is None
    after_a_loss = write(dump_of(GAMES[0], played(7, {"ana": [1]}), notes=[deleted]))
    assert (after_a_loss.lacks, after_a_loss.earlier.read_bytes()) == ({CODES[1]}, whole)
    assert len([*tmp_path.glob("games.jsonl*")]) == 2


def test_so_is_one_with_a_tournament_or_an_end_that_the_store_has_lost(tmp_path):
    def lacks(earlier, later, expired_until=0):
        (file := tmp_path / "games.jsonl").write_bytes(earlier)
        with (new := NewDump(file, expired_until)).writing() as output:
            output.write(later)
        assert (new.earlier and new.earlier.read_bytes()) == (earlier if new.lacks else None)
        return new.lacks

    cup, unfinished = Cup("ladder", "ana bo"), SimpleNamespace(events=GAMES[0].events[:-2])
    assert lacks(dump_of(cup, tournaments=1), dump_of(GAMES[0]), 2**50) == {cup.state.code}
    cup.do(cup.state.organiser, EndTournament)
    with_cup, ended_at = dump_of(GAMES[0], cup, tournaments=1), cup.state.ended.at
    assert lacks(dump_of(unfinished), with_cup) == set()
    assert lacks(dump_of(GAMES[0]), dump_of(unfinished)) == {CODES[0]}
    assert lacks(with_cup, dump_of(GAMES[0]), ended_at - 1) == {cup.state.code}
    assert lacks(with_cup, dump_of(GAMES[0]), ended_at) == set()


@pytest.mark.parametrize(
    ("name", "content"),
    [("games", b"SQLite format 3\0\xff"), ("games-wal", b""), ("appendonlydir/1.aof", b"*2")],
)
def test_a_stores_own_file_is_not_replaced(tmp_path, name, content):
    (file := tmp_path / name).parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    with pytest.raises(OSError, match="part of a store"), NewDump(file).writing():
        pass
    assert file.read_bytes() == content
