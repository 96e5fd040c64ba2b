import json
import shutil

from playwright.async_api import expect

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.commands import Lock
from hotcold_protocol.wire.replies import Error
from hotcold_server.storage import StoreConfig
from tests.clients.page.relay import Relay
from tests.clients.page.site import in_browser
from tests.support.processes import require

pytestmark = in_browser

NO_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Access is denied", "SecurityError"); },
})"""


async def test_a_reload_returns_to_the_seat_even_with_storage_blocked(site):
    for script in (None, NO_STORAGE):
        game = await (await site.client()).create(seats=2, countdown_seconds=0)
        ana = await site.join(game, script=script)
        await ana.guess(50, 25)
        await ana.page.reload()
        await expect(ana.history).to_have_text(["50", "25"])
        await ana.guess(37)
        await ana.follow("hotcold: home")
        await ana.page.reload()
        await ana.follow("Classic 1–100")
        await ana.sees("You found it")
        assert len(game.state.seats) == 2


async def test_under_a_sub_path_a_guess_made_offline_is_sent_once(site):
    async with Relay(site) as network:
        ana = await site.visit(root=network.url)
        await ana.guess(50)
        game = await (await site.client()).watch(ana.code)
        await ana.page.reload()
        await ana.sees("Online")
        await expect(ana.history).to_have_text(["50"])

        network.cut()
        await ana.sees("Reconnecting")
        await ana.type(25)
        await ana.sees("25 will be sent")
        network.mend()
        await ana.sees("Online")
        await expect(ana.history).to_have_text(["50", "25"])

        network.loses_replies = True
        await ana.type(30)
        await game.until(lambda state: state.seq == 6)
        network.cut()
        await ana.sees("Reconnecting")
        network.mend()
        await ana.guess(37)
        await ana.sees("You found it in 4 guesses")
        await ana.follow("Review")
        await ana.sees("Accuracy")
        await ana.page.goto("./#leaderboard")
        await ana.sees("Nobody is on this board yet")


async def test_a_socket_that_died_while_the_screen_was_locked_is_replaced(site):
    async with Relay(site) as network:
        ben = await (await site.client()).create(seats=2, countdown_seconds=0)
        ana = await site.join(ben, root=network.url)
        await ana.guess(50)
        await ana.page.clock.install()
        network.loses_replies = True
        await ben.guess(37)
        await ana.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        await ana.page.clock.fast_forward(6000)
        await ana.sees("Reconnecting")
        network.cut()
        network.mend()
        await ana.sees("Online", "Found in 1")
        await expect(ana.history).to_have_text(["50"])


async def test_the_page_follows_a_restart_a_rollback_and_a_match_that_is_gone(site, tmp_path):
    require("redis-server", "valkey-server")
    games, backup = tmp_path / "games", tmp_path / "backup"
    await site.stop()
    await site.start(StoreConfig(data_dir=games))
    ana = await site.visit()
    await ana.guess(50)
    await site.stop()
    shutil.copytree(games, backup)
    await ana.sees("Reconnecting")
    await ana.type(25)
    await site.start(StoreConfig(data_dir=games))
    await expect(ana.history).to_have_text(["50", "25"])

    await site.stop()
    await site.start(StoreConfig(data_dir=backup))
    await ana.sees("went back to an earlier point")
    await expect(ana.history).to_have_text(["50"])
    await ana.guess(30)
    await expect(ana.history).to_have_text(["50", "30"])

    await site.stop()
    await site.start()
    await ana.sees("No match has that code")


async def test_a_busy_server_and_a_newer_ones_messages_are_taken_in_stride(site):
    ben = await site.client()
    game = await ben.create(seats=2, countdown_seconds=0)
    ana = await site.visit()
    refusals = ["unavailable", "rate_limited"]

    def meddle(socket):
        server = socket.connect_to_server()

        def to_server(frame):
            command = json.loads(frame)
            if command["type"] == "guess" and refusals:
                socket.send(encode(Error(refusals.pop(), "Not now.", command["id"])).decode())
            else:
                server.send(frame)

        def to_page(frame):
            socket.send('{"type":"weather","sunny":true}')
            socket.send(frame.replace('"type":"room_locked"', '"type":"room_painted"'))

        socket.on_message(to_server)
        server.on_message(to_page)

    await ana.page.route_web_socket("**/ws", meddle)
    await ana.page.goto(f"m/{game.code}")
    await ana.sees("Join the match")
    for locked in (True, False):
        await ben.request(Lock(game.code, locked))
    await ana.press("Join the match")
    await ana.guess(50)
    await ana.sees("Online", "9 attempts left")
    assert refusals == []


async def test_a_link_says_that_its_match_is_unavailable_and_opens_once_it_is_back(site):
    game = await (await site.client()).create(seats=2)
    ana = await site.visit()
    away = True

    def meddle(socket):
        server = socket.connect_to_server()

        def to_server(frame):
            command = json.loads(frame)
            if command["type"] == "watch" and away:
                refusal = Error("unavailable", "The archive is unavailable.", command["id"])
                socket.send(encode(refusal).decode())
            else:
                server.send(frame)

        socket.on_message(to_server)

    await ana.page.route_web_socket("**/ws", meddle)
    await ana.page.goto(f"m/{game.code}")
    await ana.sees("The archive is unavailable. This page keeps trying.")
    away = False
    await ana.sees("Join the match", "Online")


async def test_what_the_first_release_stored_is_still_the_same_player(site):
    """These literals are in people's browsers. Add newer ones; never change them."""
    ana = await site.visit(
        script="""if (location.host) localStorage.setItem("hotcold:1:/", `{
            "token": "0123456789abcdef0123456789abcdef", "name": "Åna",
            "sound": true, "hideTimer": true, "dailyDoneUntil": 4102444800000,
            "choice": {"mode": "hilo", "preset": 0, "low": "-5", "high": "500",
                       "challenge": true, "assist": true},
            "unfinished": {"code": "P2DVNK", "alone": true, "counts": true}
        }`)"""
    )
    await ana.sees("You are Åna", "Sound on", "−5 to 500", "Hi-Lo · 9 attempts")
    await ana.type(50)
    await ana.sees("Show timer")
    game = await (await site.client()).watch(ana.code)
    assert list(game.state.seats) == ["1572d0ebf6ebb807a454"]
    assert game.state.settings.assist
