import pytest

from hotcold_server.sockets import round_trip
from hotcold_server.sockets.round_trip import REFRESH_SECONDS, SAMPLES, RoundTrip


@pytest.fixture
def slow_network(monkeypatch):
    """Each ping is timed at 250 ms, whichever socket it is on."""
    ping = RoundTrip.ping

    def sent_earlier(self):
        payload = ping(self)
        self._sent_at -= 0.25
        return payload

    monkeypatch.setattr(RoundTrip, "ping", sent_earlier)


def test_only_the_first_echo_of_the_latest_ping_counts(monkeypatch):
    trip, now = RoundTrip(), [0.0]
    monkeypatch.setattr(round_trip, "stopwatch", lambda: now[0])
    trip.pong(b"0")
    stale, latest = trip.ping(), trip.ping()
    now[0] = 0.03
    for payload in (b"", b"forged", stale):
        trip.pong(payload)
    assert trip.ms == 0
    trip.pong(latest)
    now[0] = 9
    for _ in range(SAMPLES):
        trip.pong(latest)
    assert trip.ms == 30


def test_one_stall_does_not_move_the_estimate():
    trip = RoundTrip()
    for sample in (100, 3000, 104, 96, 102):
        trip.add(sample)
    assert trip.ms == 102


def pings_in_a_minute(in_use):
    trip, pings, silent = RoundTrip(), 0, 0
    trip.pong(trip.ping())
    for _ in range(59):
        silent = 1 if in_use else silent + 1
        if trip.count_a_second(silent):
            trip.pong(trip.ping())
            pings, silent = pings + 1, 0
    return pings


def test_a_nearby_socket_is_left_alone():
    assert pings_in_a_minute(in_use=True) == 0


def test_a_distant_socket_is_pinged_again_only_while_it_is_in_use(slow_network):
    assert pings_in_a_minute(in_use=False) == SAMPLES - 1
    assert pings_in_a_minute(in_use=True) == SAMPLES - 1 + 55 // REFRESH_SECONDS


async def test_a_person_is_credited_from_hello_on_and_a_bot_is_not(rig, slow_network):
    ana, bot = await rig.player(), await rig.player(bot=True)
    await ana.do("ping")
    code = await ana.create(seats=2, format="sprint")
    await bot.do("join", match=code)
    rig.ahead_ms += 1000
    await ana.guess(code, 50)
    await bot.guess(code, 37)
    await ana.wait_for(type="round_ended")

    assert [seat.get("round_trip_ms") for seat in ana.events("player_joined")] == [250, None]
    assert [clue.get("credit_ms") for clue in ana.events("clue")] == [250, None]
    # The node's timer ends the photo finish.
    (finish,), (ended,) = ana.events("photo_finish"), ana.events("round_ended")
    assert ended["at"] >= finish["until"] == ana.events("clue")[1]["at"] + 500
    assert ended["winners"] == [bot.id]
