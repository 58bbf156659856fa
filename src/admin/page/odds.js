// Draws the odds that a table gives, and the drops that the log has seen.

/** @import { Loot, Observed } from "../api" */
import { api, known, mapName } from "./api.js";
import {
  bar,
  card,
  counted,
  fill,
  h,
  hint,
  moment,
  percent,
  stretch,
  table,
  whole,
} from "./dom.js";

const NAMED_MAPS = 3;
const OBSERVE_EVERY_MS = 5000;

/**
 * @param {(Node | string | false | undefined)[]} label
 * @param {number} chance
 * @param {string} kind
 */
function line(label, chance, kind) {
  const oneIn = chance > 0 && chance < 0.1 && h("small", {}, `1 in ${whole(1 / chance)}`);
  return h(
    "li",
    {},
    h("span", {}, label),
    h("span", { class: "number" }, oneIn, h("b", {}, percent(chance))),
    bar(chance, kind),
  );
}

/** @param {Loot} loot */
function group({ maps, drops, scaled_from }) {
  const links = maps
    .slice(0, NAMED_MAPS)
    .flatMap((map, place) => [
      place > 0 && ", ",
      `${map.count} on `,
      h("a", { href: `#/map/${map.id}` }, mapName(map.id)),
    ]);
  const more =
    maps.length > NAMED_MAPS && `, and on ${counted(maps.length - NAMED_MAPS, "more map")}`;
  const lines = drops
    .toSorted((a, b) => b.chance - a.chance)
    .map(({ name, min, max, chance, table }) => {
      const amount =
        max > 1 && h("small", {}, `× ${[...new Set([min, max])].map(whole).join("–")}`);
      return line(
        [name, amount, table && h("span", { class: "tag" }, table)],
        chance,
        table ? "shared" : "",
      );
    });
  const nothing = 1 - drops.reduce((sum, drop) => sum + drop.chance, 0);
  return h(
    "div",
    {},
    h("ul", {}, lines, line(["Nothing"], nothing < 1e-9 ? 0 : nothing, "none")),
    scaled_from &&
      h(
        "p",
        { class: "problem warning" },
        `These came to ${percent(scaled_from)}, and are scaled to 100%.`,
      ),
    maps.length > 0 && h("p", { class: "hint" }, "Spawns: ", links, more),
  );
}

/**
 * @param {HTMLElement} element
 * @param {Loot[] | null} loot With null, the last odds stay on show.
 */
export function showOdds(element, loot) {
  const multiplier = known.world.drop_multiplier;
  if (loot) {
    fill(
      element,
      loot.map(group),
      multiplier !== 1 && hint(`With the drop multiplier of ${multiplier}.`),
    );
  }
}

/** @param {Observed} observed */
function comparison({ kills, since_ms, items }) {
  if (kills === 0) {
    return [hint(`None has been killed at these odds since ${moment(since_ms)}.`)];
  }
  const rows = items
    .toSorted((a, b) => b.expected - a.expected)
    .map(({ name, expected, observed, low, high }) => {
      const chance = expected / kills;
      const scale = Math.min(1, 1.15 * Math.max(high, chance));
      const plot = h(
        "span",
        { class: "track plot" },
        stretch("range", low / scale, high / scale),
        stretch("mark", chance / scale, chance / scale),
      );
      const isInside = low - 1e-9 <= chance && chance <= high + 1e-9;
      const verdict = h(
        "span",
        { class: "tag", "data-kind": isInside ? "passive" : "aggressive" },
        isInside ? "in range" : "outside",
      );
      return [
        name,
        expected.toFixed(1),
        whole(observed),
        percent(chance),
        `${percent(low)} – ${percent(high)}`,
        plot,
        verdict,
      ];
    });
  return [
    table(["Item", ">Expected", ">Dropped", ">Odds", ">95% range seen", "", ""], rows),
    hint(
      `${counted(kills, "kill")} at these odds since ${moment(since_ms)}. One row in twenty falls outside by luck.`,
    ),
  ];
}

/**
 * Returns a card that keeps itself up to date for as long as it is on the page.
 * @param {string} path
 */
export function observedCard(path) {
  const body = h("div", { class: "observed" }, hint("Reading the log…"));
  /** @param {Error} error */
  const failed = (error) => [hint(error.message)];
  const read = async () => fill(body, await api(`${path}/observed`).then(comparison, failed));
  async function update() {
    await (document.hidden || read());
    setTimeout(
      () => (body.isConnected ? update() : window.removeEventListener("reloaded", read)),
      OBSERVE_EVERY_MS,
    );
  }
  window.addEventListener("reloaded", read);
  update();
  return card("Expected and observed", body);
}
