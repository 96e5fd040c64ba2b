// For the organiser: each player's accuracy from one race of a run to the next.

import { Refusal } from "../client/hotcold.js";
import { ROOT } from "../net/links.js";
import { connection } from "../net/session.js";
import { quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { awaited, keepTicking } from "../ui/frame.js";

const [WIDTH, HEIGHT, MARGIN] = [160, 44, 5];
const ASK_EVERY_MS = 3000;

/** @param {Cup} cup @returns {Part} */
export function progress(cup) {
  /** @type {Slot<Progress>} */
  const slot = {};
  /** @type {{ board?: TournamentBoard, at: number }} */
  let asked = { at: 0 };
  return {
    draw() {
      if (asked.board !== cup.board && Date.now() < asked.at + ASK_EVERY_MS) {
        keepTicking();
      } else if (asked.board !== cup.board) {
        asked = { board: cup.board, at: Date.now() };
        awaited(
          cup.send("get_progress").then((ok) => ok.progress),
          slot,
        );
      }
      const races = slot.value?.races ?? [];
      const any = races.some(({ standings }) => standings.length > 0);
      return [
        any && races.length > 1 && chart(races),
        any &&
          h(
            "div.row",
            quiet("Accuracy by race (CSV)", () => download(cup.code, "progress.csv")),
          ),
      ];
    },
  };
}

/** @param {Progress["races"]} races */
function chart(races) {
  /** @type {Map<string, { name: string, marks: [number, number][] }>} */
  const players = new Map();
  for (const [index, { standings }] of races.entries()) {
    for (const { player, name, own } of standings) {
      const marks = players.get(player)?.marks ?? [];
      if (own?.accuracy !== undefined) marks.push([index, own.accuracy]);
      players.set(player, { name, marks });
    }
  }
  const rows = [...players]
    .sort(([, one], [, other]) => one.name.localeCompare(other.name))
    .map(([player, { name, marks }]) => {
      const [before, latest] = [marks.at(-2)?.[1], marks.at(-1)?.[1]];
      const change = before === undefined || latest === undefined ? 0 : latest - before;
      return h(
        "tr",
        { key: player },
        h("th", { scope: "row" }, h("bdi", name)),
        h("td", line(races, marks)),
        h(
          "td",
          latest !== undefined && h("b", `${latest}%`),
          change !== 0 && h("small", ` ${change < 0 ? "−" : "+"}${Math.abs(change)}`),
        ),
      );
    });
  const span = `Race ${races[0].number} to ${races.at(-1)?.number}`;
  const headings = ["Player", span, "Latest"].map((one) => h("th", { scope: "col" }, one));
  return h(
    "table.by-race",
    h("caption", "Accuracy from race to race"),
    h("thead", h("tr", headings)),
    h("tbody", rows),
  );
}

/** From 0% at the foot to 100% at the top.
 * @param {Progress["races"]} races @param {[number, number][]} marks a race's index, and accuracy */
function line(races, marks) {
  const points = marks.map(([index, accuracy]) => [
    MARGIN + (index / (races.length - 1)) * (WIDTH - 2 * MARGIN),
    HEIGHT - MARGIN - (accuracy / 100) * (HEIGHT - 2 * MARGIN),
  ]);
  const words = marks.map(([index, accuracy]) => `Race ${races[index].number}: ${accuracy}%`);
  const label = words.join(", ") || "No result yet";
  return h(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    h("polyline", { points: points.join(" ") }),
    points.map(([cx, cy]) => h("circle", { cx, cy, r: 3 })),
  );
}

/** Saves a table as the organiser sees it. That takes their token, which a link cannot send.
 * @param {string} code @param {string} file */
export async function download(code, file) {
  const headers = { Authorization: `Bearer ${connection.welcome?.token}` };
  const path = new URL(`api/tournaments/${code}/${file}`, ROOT);
  const response = await fetch(path, { headers }).catch(() => undefined);
  if (!response?.ok) {
    throw new Refusal({ code: "unavailable", message: "The download failed. Try it again." });
  }
  const href = URL.createObjectURL(await response.blob());
  const link = { href, download: `hotcold-${code}-${file}` };
  Object.assign(document.createElement("a"), link).click();
}
