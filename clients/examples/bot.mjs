// A whole bot, for a match or a tournament: node bot.mjs SERVER CODE [INVITATION]

import { connect } from "./hotcold.mjs";

const [server, code, invitation] = process.argv.slice(2);
const client = await connect(server, { name: "Script", bot: true });
const tournament = /(^|\/)T\w{6}$/i.test(code) && (await client.enter(code));

for await (const game of tournament ? tournament.tables() : [await client.join(code, invitation)]) {
  for await (const turn of game.turns()) {
    const [low, high] = turn.possible[0];
    const clue = await game.guess(Math.floor((low + high) / 2));
    if (clue) console.log(`${clue.value} ${clue.direction}`);
  }
  console.log(game.state.ended?.winners.includes(client.player) ? "Won." : "Did not win.");
}
client.close();
