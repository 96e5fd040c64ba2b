"""A name that hotcold 0.3 stored, in Redis or in a dump, is still its player's.

`names.jsonl` is never made again.
"""

import io
from pathlib import Path

import pytest

from hotcold_protocol.rules.identity.codes import player_id
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump

DUMP = Path(__file__).with_name("names.jsonl").read_text(encoding="utf-8")
TOKEN = "the-token-of-zoe-0123456789"


@pytest.mark.parametrize("kept_in", ["dump", "redis"])
async def test_a_stored_name_opens_and_is_dumped_as_it_was(rig, kept_in):
    admin = Admin(rig.node.store)
    if kept_in == "dump":
        await admin.importer().add(read_dump(DUMP.splitlines()))
    else:
        entry = ("HSET", "hc:{records}:names", player_id(TOKEN), "1800000000000 Zoë & co")
        await rig.store.shards.ask("records", entry)
    assert (await rig.player(token=TOKEN)).heard[0]["name"] == "Zoë & co"
    await admin.dump(file := io.BytesIO())
    assert file.getvalue().decode() == DUMP
