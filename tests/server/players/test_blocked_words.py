import pytest

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.wire.codec import decode_event
from hotcold_server.players.blocked_words import BlockedWords
from tests.support import api
from tests.support.nodes import Rig
from tests.support.processes import serve_fails
from tests.support.seasons import played

WORDS = BlockedWords.read(
    "turnip, Große Rübe, репа, 🥔, yam, s&m, a$$, anal, lan, radish*, đỗ, "
    "파, 감자, मूल, 芋頭, ばら".encode()
)


@pytest.mark.parametrize(
    "name",
    [
        *("turnip", "Mr TURNIP 3", "ｔｕｒｎｉｐ", "t u r n i p", "T.u-r_n*i+p", "tur\u200bnip"),
        *("𝐭𝐮𝐫𝐧𝐢𝐩", "ⓣⓤⓡⓝⓘⓟ", "túrnïp", "TURNİP", "turn1p", "turn\u0456\u0440", "TURNlP"),
        *("GROSSERUBE", "РЕПА", "Р е п а", "pепa", "hot 🥔\ufe0f", "BigTurnip", "turnip99"),
        *("tuuuurnip", "t*rn!p", "tUrNiP", "Tur Nip", "Turni P", "Y A M", "y4m", "S&M", "A$$"),
        *("Radishes", "Đỗ", "파", "왕감자님", "मूल", "大芋頭", "大turnip"),
    ],
)
def test_a_word_is_found_however_it_is_spaced_out_or_disguised(name):
    assert WORDS.blocks(name) and not BlockedWords().blocks(name)


@pytest.mark.parametrize(
    "name",
    [
        *("Ana", "turn up", "Rübe", "", "🥕", "Smith", "Yasmin", "S. M.", "Maryam", "Yamato"),
        *("Amy Amber", "Ana A", "Ana L.", "Ana Lee", "Ian", "Do", "Horseradish", "Репальский"),
        *("팔", "감잔", "मूली", "はら", "いばらき"),
    ],
)
def test_only_whole_words_of_whole_letters_count(name):
    assert not WORDS.blocks(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "turnip \r\n\r\n # Ana, Bo\r\n---\r\nRübe # a root",
        "turnip, Rübe",
        '"turnip";"Rübe";\n',
        "turnip\t2\rRübe\t3",
        '["turnip", "R\\u00fcbe"]',
        "['turnip',\n 'Rübe',]",
        '["f #k", "turnip", "Rübe"]',
        "module.exports = ['turnip', 'Rübe'];",
        "turnip|Rübe",
        "1. turnip\n2) Rübe",
        '{"en": ["turnip"], "de": ["Rübe"], "by": "Ana"}',
    ],
)
def test_a_list_is_read_as_it_is_published_and_saved(text, encoding):
    words = BlockedWords.read(text.encode(encoding))
    assert list(filter(words.blocks, ["Turnip", "rube", "Ana 2", "Bo"])) == ["Turnip", "rube"]


@pytest.mark.parametrize(
    "text", [b"turnip swede kale", b"a b c\nd e f\n", b'[{"word": "turnip"}]', b'{"a": 1}']
)
def test_a_list_that_would_block_nothing_is_refused(text):
    with pytest.raises(ValueError):
        BlockedWords.read(text)


def test_a_made_up_name_has_no_blocked_word():
    usual = made_up_name("ana")
    assert BlockedWords().made_up_name("ana") == usual
    assert usual.split()[1] not in BlockedWords(usual.split()[1:]).made_up_name("ana")
    every_animal = {made_up_name(str(number)).split()[1] for number in range(1000)}
    assert BlockedWords(every_animal).made_up_name("ana").isdigit()


def test_a_word_counts_anywhere_in_a_code():
    codes = ["2YAM77", "TBY4M22", "SM2345", "YA2M77"]
    assert list(filter(WORDS.blocks_code, codes)) == codes[:2]


def test_a_file_that_cannot_be_read_stops_the_start(tmp_path):
    (tmp_path / "words").write_bytes("Rübe".encode("latin-1"))
    assert "save it as UTF-8" in serve_fails("--memory", "--blocked-words", tmp_path / "words")


async def test_no_way_of_giving_a_name_gets_a_word_in_and_old_records_lose_it(rig):
    rig.nodes.insert(0, await rig.start(blocked_words=WORDS))
    await rig.store.count(played(1, {"turnip": [3] * 5}))
    rude = await rig.player("T U R N I P")
    assert rude.heard[0]["name_refused"] and "name_refused" not in (await rig.player()).heard[0]
    code = await rude.create()
    for name in ("Ana", "ｔｕｒｎｉｐ", " " * 500 + "turnip"):
        reply = await rude.do("rename", match=code, name=name)
        assert reply.get("name_refused", False) == (name != "Ana")
    names = [event["name"] for event in await rig.export(code) if "name" in event]
    assert names == [made_up_name(rude.id), "Ana", made_up_name(rude.id)]

    seats = (await api.opened(rig.url, players=["Turnip", "Bob"]))["seats"]
    assert "urnip" not in seats[0]["name"] and seats[1]["name"] == "Bob"
    assert [seat.get("name_refused") for seat in seats] == [True, None]
    (leader,) = (await rig.json("/api/leaderboard"))["leaders"]
    assert (
        leader["name"] == (await rig.json("/api/players/turnip"))["name"] == made_up_name("turnip")
    )


async def test_the_names_that_the_rules_make_up_are_screened_and_the_log_verifies(rig):
    ana = await rig.player()
    words = BlockedWords(["steady", *made_up_name(ana.id).split()])
    rig.nodes.insert(0, await rig.start(blocked_words=words))
    ana = await rig.player(token=ana.token)
    code = await ana.create(seats=3, made_up_names=True)
    await ana.do("add_bot", match=code, level="steady")
    await ana.do("end_match", match=code)
    names = [message["name"] for message in ana.heard if "name" in message]
    assert len(names) == 3 and names[0] == names[1] and not any(map(words.blocks, names))
    log = (await rig.get(f"/api/matches/{code}/events"))[2]
    assert verify([*map(decode_event, log.splitlines())]).ok


@pytest.mark.parametrize("kind", ["match", "tournament"])
async def test_a_code_avoids_the_words_and_is_found_again_whatever_the_list(redis_rig, kind):
    async def create(player, key):
        fields = {} if kind == "match" else {"system": "ladder"}
        return (
            await player.do("create" if kind == "match" else "create_tournament", key=key, **fields)
        )[kind]

    plain = await redis_rig.player(token=api.TOKEN)
    before = await create(plain, "before")
    async with Rig() as elsewhere:
        await elsewhere.start()
        usual = await create(await elsewhere.player(token=api.TOKEN), "after")
    strict = await redis_rig.start(blocked_words=BlockedWords([before[-5:-1], usual[-5:-1]]))
    screened = await redis_rig.player(node=strict, token=api.TOKEN)
    after = await create(screened, "after")
    assert after != usual
    for player in (screened, plain):
        assert [await create(player, key) for key in ("before", "after")] == [before, after]
