import pytest

from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_server.players.blocked_words import BlockedWords
from tests.support import api
from tests.support.processes import serve_fails
from tests.support.seasons import played

WORDS = BlockedWords(["turnip", "Große Rübe", "репа", "🥔"])


@pytest.mark.parametrize(
    "name",
    [
        *("turnip", "Mr TURNIP 3", "ｔｕｒｎｉｐ", "t u r n i p", "T.u-r_n*i+p", "tur\u200bnip"),
        *("𝐭𝐮𝐫𝐧𝐢𝐩", "ⓣⓤⓡⓝⓘⓟ", "túrnïp", "TURNİP", "turn1p", "turn\u0456\u0440"),
        *("GROSSERUBE", "РЕПА", "Р е п а", "hot 🥔\ufe0f"),
    ],
)
def test_a_word_is_found_in_any_case_width_or_spacing(name):
    assert WORDS.screen(name) == ""


@pytest.mark.parametrize("name", ["Ana", "turn up", "Rübe", "", "🥕"])
def test_another_name_is_left_as_it_is(name):
    assert WORDS.screen(name) == BlockedWords().screen(name) == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(encoding):
    words = BlockedWords.read("turnip \r\n\r\n # Ana\r\n---\r\nRübe".encode(encoding))
    assert [words.screen(name) for name in ("Turnip", "rube", "Ana")] == ["", "", "Ana"]


def test_a_file_that_cannot_be_read_stops_the_start(tmp_path):
    (tmp_path / "words").write_bytes("Rübe".encode("latin-1"))
    assert "save it as UTF-8" in serve_fails("--memory", "--blocked-words", tmp_path / "words")


async def test_no_way_of_giving_a_name_gets_a_word_in_and_old_records_lose_it(rig):
    rig.nodes.insert(0, await rig.start(blocked_words=WORDS))
    await rig.store.count(played(1, {"turnip": [3] * 5}))
    rude = await rig.player("T U R N I P")
    code = await rude.create()
    await rude.do("rename", match=code, name="Ana")
    await rude.do("rename", match=code, name="ｔｕｒｎｉｐ")
    names = [event["name"] for event in await rig.export(code) if "name" in event]
    assert names == [made_up_name(rude.id), "Ana", made_up_name(rude.id)]

    seats = (await api.opened(rig.url, players=["Turnip", "Bob"]))["seats"]
    assert "urnip" not in seats[0]["name"] and seats[1]["name"] == "Bob"
    (leader,) = (await rig.json("/api/leaderboard"))["leaders"]
    assert (
        leader["name"] == (await rig.json("/api/players/turnip"))["name"] == made_up_name("turnip")
    )
