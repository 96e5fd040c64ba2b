import asyncio
from html.parser import HTMLParser

import pytest

from hotcold_server import limits
from hotcold_server.errors import Unavailable
from hotcold_server.matches.match import LiveMatch
from hotcold_server.web.sharing import previews
from tests.support.nodes import eventually
from tests.support.own_pace import open_race, sit

NAME = r'"><b>Zoë & \1'


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(previews, "PATIENCE_SECONDS", 30)


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.og, self.elements = {}, set()
        self.feed(page.decode())

    def handle_starttag(self, tag, attrs):
        self.elements.add(tag)
        if (name := dict(attrs).get("property") or "").startswith("og:"):
            self.og[name.removeprefix("og:")] = dict(attrs)["content"]


async def preview(rig, path, **options):
    status, _, page = await rig.get(path, **options)
    tags = Tags(page)
    assert status == 200 and "script" in tags.elements and "b" not in tags.elements
    return tags.og


async def test_a_match_says_who_invites_and_then_who_won_and_nothing_else(rig):
    zoe, ben = await rig.player(NAME), await rig.player("Ben")
    code = await zoe.create(seats=2, format="sprint", first_to=1)
    invitation = await preview(rig, f"/m/{code.lower()}")
    assert invitation["title"] == f"{NAME} invites you to a Rush"
    assert "1–100, first to 1" in invitation["description"]
    await ben.do("join", match=code)
    await ben.guess(code, 63)
    live = await preview(rig, f"/embed/{code}")
    assert "watch" in live["title"] and "Ben" not in str(live)
    await ben.guess(code, 37)
    await ben.wait_for(type="match_ended")
    rematch = (await zoe.do("rematch", match=code))["match"]
    result = await preview(rig, f"/m/{code}")
    assert result["title"] == "Ben won a Rush 1–0" and "Zoë" not in str(result)
    assert rematch.encode() not in (await rig.get(f"/embed/{code}"))[2]


async def test_a_daily_result_holds_no_number(rig):
    ana = await rig.player("Ana")
    code = (await ana.do("daily"))["match"]
    await ana.guess(code, 63, 37)
    tags = await preview(rig, f"/m/{code}")
    assert tags["title"] == "Ana found the daily number in 2 guesses"
    assert "37" not in tags["description"] and "63" not in tags["description"]


async def test_a_tournament_says_who_invites_and_then_who_won(rig):
    ana, ben = await rig.player("Ana"), await rig.player("Ben")
    opened = await ana.do("create_tournament", system="knockout", name="<b>Cup")
    code = opened["tournament"]
    for player in (ana, ben):
        await player.do("enter", tournament=code)
    tags = await preview(rig, f"/t/{code}")
    assert tags["title"] == "Ana invites you to <b>Cup" and "Ben" not in str(tags)
    await ana.do("end_tournament", tournament=code)
    assert (await preview(rig, f"/t/{code}"))["title"] == "<b>Cup is over"


async def test_the_picture_has_the_address_that_the_caller_used(rig):
    proxied = {"Host": "example.test", "X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/play"}
    image = (await preview(rig, "/", headers=proxied))["image"]
    assert image.startswith("https://example.test/play/")
    _, headers, picture = await rig.get(image.removeprefix("https://example.test/play"))
    assert headers["Content-Type"] == "image/png" and picture.startswith(b"\x89PNG")


async def test_unknown_codes_count_and_the_page_is_served_all_the_same(rig, monkeypatch):
    monkeypatch.setattr(limits, "NODE_UNKNOWN_CODES", 3)
    monkeypatch.setattr(limits, "NODE_UNKNOWN_CODES_PER_SECOND", 1e-6)
    rig.nodes.insert(0, await rig.start())
    general = await preview(rig, "/")
    for path in ("/m/AAAAAA", "/embed/AAAAAB", "/t/TAAAAAA"):
        assert await preview(rig, path) == general
    assert (await rig.get("/api/matches/AAAAAC"))[0] == 429
    assert await preview(rig, "/m/AAAAAD") == general


async def test_the_page_is_served_when_the_store_is_away_or_silent(rig, monkeypatch):
    code, general = await (await rig.player()).create(seats=2), await preview(rig, "/")

    async def away(_):
        raise Unavailable(TimeoutError())

    monkeypatch.setattr(LiveMatch, "current", away)
    assert await preview(rig, f"/m/{code}") == general
    monkeypatch.setattr(LiveMatch, "current", lambda _: asyncio.Event().wait())
    monkeypatch.setattr(previews, "PATIENCE_SECONDS", 0.01)
    assert await preview(rig, f"/m/{code}") == general


async def test_an_own_pace_race_tells_no_result_before_its_close(rig):
    teacher, ben = await rig.player("Teacher"), await rig.player("Ben")
    code = await open_race(teacher, game={"rounds": 1})
    table = await sit(ben, code)
    await ben.guess(table, 37)
    for path in (f"/t/{code}", f"/m/{table}", f"/embed/{table}"):
        tags = await preview(rig, path)
        words = tags["title"] + tags["description"]
        assert "Classic" in words and "Ben" not in words and "37" not in words
    await teacher.do("end_tournament", tournament=code)

    async def title():
        return (await preview(rig, f"/t/{code}"))["title"] == "Ben won a tournament"

    await eventually(title)
