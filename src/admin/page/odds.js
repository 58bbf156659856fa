// Draws the odds that a table gives, and the drops that the log has seen.

/** @import { Loot, LootRow, Observed, ObservedItem, Roll } from "../api" */
import { latest, mapName } from "./api.js";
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
 * @param {(Node | string | false)[]} label
 * @param {{ chance: number, percent: string }} odds
 * @param {string} kind
 * @param {string} [terms]
 */
function line(label, { chance, percent }, kind, terms) {
  const oneIn = chance > 0 && chance < 0.1 && h("small", {}, `1 in ${whole(1 / chance)}`);
  return h(
    "li",
    {},
    h("span", {}, label),
    h("span", { class: "number" }, oneIn, h("b", {}, percent)),
    bar(chance, kind),
    terms && hint(terms),
  );
}

/** @param {LootRow[]} rows */
function rowLines(rows) {
  return rows
    .toSorted((a, b) => b.chance - a.chance)
    .map((row) => {
      const { name, min, max, table, applies, conditions, sure_by, rolled_percent } = row;
      const amount =
        max > 1 && h("small", {}, `× ${[...new Set([min, max])].map(whole).join("–")}`);
      const terms = [
        conditions && `Only ${conditions}.`,
        sure_by && `Rolled at ${rolled_percent}, and sure by kill ${whole(sure_by)}.`,
      ];
      const kind = `${table ? "shared" : ""} ${applies === false ? "conditional" : ""}`;
      return line([name, amount], row, kind, terms.filter(Boolean).join(" "));
    });
}

/** @param {Roll} roll @param {LootRow[]} rows */
function rollPart({ table, each_player, nothing, wanted_percent }, rows) {
  const each = each_player && h("span", { class: "tag" }, "for each player");
  const none =
    rows.some((row) => row.applies !== false) && line(["None of these"], nothing, "none");
  const overfull = `These came to ${wanted_percent}, so the commonest give way.`;
  return h(
    "section",
    {},
    h("h4", {}, table === null ? "Drops" : `Table: ${table}`, each),
    h("ul", {}, rowLines(rows), none),
    wanted_percent && h("p", { class: "problem warning" }, overfull),
  );
}

/** Shows each roll apart, but the extra drops under one heading. @param {Loot} loot */
function rollParts({ rolls, drops }) {
  const extra = drops.filter((row) => row.extra);
  return rolls.map((roll, place) => {
    const rows = drops.filter((row) => row.roll === place);
    if (!roll.extra) {
      return rollPart(roll, rows);
    }
    const title = h("h4", {}, "Extra drops, each rolled alone");
    return !rolls[place - 1]?.extra && h("section", {}, title, h("ul", {}, rowLines(extra)));
  });
}

/** @param {Loot} loot */
function group(loot) {
  const { maps, rolls, nothing } = loot;
  const links = maps
    .slice(0, NAMED_MAPS)
    .flatMap((map, place) => [
      place > 0 && ", ",
      `${map.count} on `,
      h("a", { href: `#/map/${map.id}` }, mapName(map.id)),
    ]);
  const more =
    maps.length > NAMED_MAPS && `, and on ${counted(maps.length - NAMED_MAPS, "more map")}`;
  const none = line(["Nothing at all"], nothing, "none");
  const isPlain = rolls.length === 1 && !rolls[0]?.extra;
  return h(
    "div",
    {},
    rollParts(loot),
    !isPlain && h("section", {}, h("h4", {}, "All rolls"), h("ul", {}, none)),
    maps.length > 0 && h("p", { class: "hint" }, "Spawns: ", links, more),
  );
}

/** Says what the odds assume. @param {Loot[]} loot */
function assumptions(loot) {
  const { multiplier = 1, events = [] } = loot[0] ?? {};
  const isConditional = loot.some(({ drops }) => drops.some((row) => row.applies !== undefined));
  return [
    ...events.map(({ name, drop_multiplier, ends_ms }) =>
      hint(`${name} is on until ${moment(ends_ms ?? 0)}, with drops × ${drop_multiplier}.`),
    ),
    multiplier !== 1 && hint(`With a drop multiplier of ${multiplier} in all.`),
    isConditional &&
      hint("These are a new character's odds. A pale row has those for when its conditions hold."),
  ];
}

/**
 * @param {HTMLElement} element
 * @param {Loot[] | null} loot With null, the last odds stay on show.
 */
export function showOdds(element, loot) {
  if (loot) {
    fill(element, loot.map(group), assumptions(loot));
  }
}

/** @param {ObservedItem} item @param {number} kills */
function comparedCells({ name, expected, percent: odds, observed, low, high, depends_on }, kills) {
  if (expected === null || low === null || high === null) {
    return [name, "–", whole(observed), "–", "–", hint(`Depends on ${depends_on}.`), ""];
  }
  const chance = expected / kills;
  const scale = Math.min(Math.max(1, high, chance), 1.15 * Math.max(high, chance));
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
  const range = `${percent(low)} – ${percent(high)}`;
  return [name, expected.toFixed(1), whole(observed), odds, range, plot, verdict];
}

/** @param {Observed} observed */
function comparison({ kills, since_ms, items }) {
  if (kills === 0) {
    return [hint(`None has been killed at these odds since ${moment(since_ms)}.`)];
  }
  const rows = items
    .toSorted((a, b) => (b.expected ?? -1) - (a.expected ?? -1))
    .map((item) => comparedCells(item, kills));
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
  const failed = (error) => fill(body, hint(error.message));
  const show = latest((/** @type {Observed} */ observed) => fill(body, comparison(observed)));
  const read = () => show(`${path}/observed`).catch(failed);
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
