"""The JavaScript client as a node serves it, in Node."""

import json
import subprocess

import pytest

from hotcold_protocol.client.address import DEFAULT_SERVER, read_server
from hotcold_protocol.client.fetch import fetch
from tests.clients.bots.programs import finished, script
from tests.docs.pages import ROOT, fenced, page
from tests.support.processes import ServerProcess, cannot_test, free_port

PRELUDE = """import assert from "node:assert/strict";
import { connect, Disconnected, fold, Refusal } from "./hotcold.mjs";
const server = process.argv[2];
async function halve(game) {
  for await (const { possible: [[low, high]] } of game.turns()) {
    await game.guess(Math.floor((low + high) / 2));
  }
}
"""


@pytest.fixture
async def folder(server, tmp_path):
    for served, saved in (("hotcold.js", "hotcold.mjs"), ("hotcold.d.ts", "hotcold.d.mts")):
        (tmp_path / saved).write_bytes(await fetch(server, f"/{served}"))
    return tmp_path


@pytest.fixture
def run(server, folder):
    async def run(source, *words):
        (folder / "program.mjs").write_text(source)
        status, out, errors = await finished(await script(folder / "program.mjs", server, *words))
        assert (status, errors) == (0, ""), errors
        return out

    return run


async def test_the_manuals_example_runs_and_has_types(run, server, folder):
    (example,) = fenced(page("library.md"), "js")
    assert (await run(example.replace(DEFAULT_SERVER, server))).endswith("correct\n")

    if not (tsc := ROOT / "clients/node_modules/.bin/tsc").exists():
        cannot_test("run `npm ci` in clients/ first")
    (folder / "wrong.mjs").write_text(example + 'await game.guess("fifty");\n')
    flags = "--allowJs", "--checkJs", "--strict", "--noEmit", "--module", "nodenext"
    command = [tsc, *flags, "--target", "es2022", "program.mjs", "wrong.mjs"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert [line.split("(")[0] for line in done.stdout.splitlines()] == ["wrong.mjs"], done


async def test_a_race_a_spectator_and_a_rematch(run):
    await run(
        PRELUDE
        + """
const [ana, ben, fan] = await Promise.all([1, 2, 3].map(() => connect(server)));
const hers = await ana.create({ seats: 2, rounds: 2, invite_only: true, countdown_seconds: 0 });
await assert.rejects(ben.join(hers.code), { code: "not_invited" });
const watched = await fan.watch(hers.code.toLowerCase());
const his = await ben.join(hers.link);
await hers.until(() => hers.turn);
assert.deepEqual([hers.turn.possible, hers.turn.attemptsLeft], [[[1, 100]], 10]);
await assert.rejects(hers.guess(500), { code: "out_of_range" });
assert.equal((await ana.openMatches())[0].match, hers.code);

const seen = [];
const listen = async () => { for await (const event of watched) seen.push(event.seq); };
await Promise.all([halve(hers), halve(his), listen()]);
assert.deepEqual(seen, hers.events.slice(0, seen.length).map(({ seq }) => seq));
assert.equal(seen.length, hers.state.ended.seq);
assert.deepEqual(fold(watched.events).ended, hers.state.ended);

assert.equal(await ana.setName(" Zoë "), "Zoë");
const again = await connect(server, { token: ana.token });
assert.deepEqual([again.player, again.name, again.nameRefused], [ana.player, "Zoë", false]);
assert.equal((await ana.rematch(hers)).code, (await ben.rematch(his)).code);
const waiting = watched.until(() => false);
for (const client of [ana, ben, fan, again]) client.close();
await assert.rejects(waiting, Disconnected);
await assert.rejects(ana.create(), Disconnected);
"""
    )


async def test_every_way_into_a_game_and_more_games_than_a_socket_follows(run):
    await run(
        PRELUDE
        + """
const ana = await connect(server);
const reverse = await ana.create({ mode: "reverse" });
await reverse.answer("correct");
assert.ok(reverse.state.ended);

const solo = await ana.create({ mode: "hilo" });
assert.equal(await solo.guess(0), await solo.guess(0));
await halve(solo);
const { match: offer } = await solo.send("offer_ghost", { round: 1 });
const ben = await connect(server);
assert.equal((await ben.raceGhost(offer)).state.created.kind, "ghost_race");
assert.equal((await ben.daily()).state.created.kind, "daily");
await (await ben.quick("steady", { rush: true })).leave();
const held = await ben.create({ manual_start: true, countdown_seconds: 0 });
await held.start();
assert.ok(held.turn);
const cup = await ben.createTournament("ladder");
assert.equal((await ana.enter(cup.link)).place.status, "waiting");
assert.equal(cup.board.settings.system, "ladder");

const race = await ben.createTournament("own_pace");
for await (const table of (await ana.enter(race.code)).tables()) await halve(table);

for (let count = 0; count < 33; count++) await (await ana.create()).resign();
await assert.rejects(reverse.changed(), Refusal);
ana.close();
ben.close();
"""
    )


async def test_addresses_are_read_as_python_reads_them_and_failures_name_their_cause(run, server):
    host = server.removeprefix("http://")
    spellings = [host, f" {server}/ ", f"WS://{host}/ws"]
    assert {read_server(one) for one in spellings} == {server}
    await run(
        PRELUDE
        + """
for (const spelling of JSON.parse(process.argv[3])) {
  const client = await connect(spelling);
  assert.equal(client.server, server);
  await assert.rejects(client.watch("ABC234"), { code: "no_such_match" });
  await assert.rejects(client.enter("TABC234"), { code: "no_such_tournament" });
  client.close();
}
await assert.rejects(connect("ftp://localhost"), /not a server address/);
await assert.rejects(connect(server, { token: "short" }), { code: "bad_message" });
await assert.rejects(connect(process.argv[4]), Disconnected);
""",
        json.dumps(spellings),
        f"127.0.0.1:{free_port()}",
    )


async def test_a_server_that_stays_away_ends_the_wait(folder):
    (folder / "program.mjs").write_text(
        PRELUDE
        + """
const game = await (await connect(server, { patience: 0.2 })).create({ seats: 2 });
console.log("seated");
await assert.rejects(halve(game), Disconnected);
"""
    )
    with ServerProcess(folder, "--memory") as node:
        program = await script(folder / "program.mjs", node.url)
        await program.stdout.readline()
    assert await finished(program) == (0, "", "")
