// How the server is running, who is on it, and what is entering the world.

/** @import { Economy, EventRow, LivePlayer } from "../api" */
/** @import { View } from "./main.js" */
import { known, latest, mapName, may } from "./api.js";
import {
  button,
  card,
  counted,
  fill,
  h,
  hint,
  moment,
  steadyTable,
  svg,
  table,
  whole,
} from "./dom.js";
import { goldCard } from "./gold.js";

const SHOWN_PLAYERS = 200;
const CHART_EVERY_MS = 30_000;

/** @type {[label: string, hours: number][]} */
const SPANS = [
  ["Hour", 1],
  ["Day", 24],
  ["Week", 168],
  ["Month", 720],
];

/** @param {string} title @param {string} value @param {string} note */
const figure = (title, value, note) => card(title, h("p", { class: "figure" }, value), hint(note));

/** @param {string} title @param {number[]} amounts @param {Economy} economy @param {string} kind */
function chart(title, amounts, { from_ms, step_ms }, kind) {
  const most = Math.max(1, ...amounts);
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  const bars = amounts.map((amount, step) =>
    svg(
      "rect",
      { x: step + 0.1, width: 0.8, y: 1 - amount / most, height: amount / most },
      svg("title", {}, `${moment(from_ms + step * step_ms)}: ${whole(amount)}`),
    ),
  );
  const label = `${title}: ${whole(total)} in all, and at most ${whole(most)} in one step`;
  return h(
    "figure",
    { class: `chart ${kind}` },
    h("figcaption", {}, title, h("b", {}, whole(total))),
    h("div", { class: "axis side" }, h("span", {}, whole(most)), h("span", {}, "0")),
    svg(
      "svg",
      {
        viewBox: `0 0 ${amounts.length} 1`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": label,
      },
      bars,
    ),
    h("div", { class: "axis" }, h("span", {}, moment(from_ms)), h("span", {}, "now")),
  );
}

/** @param {EventRow} event */
function eventCells({ name, starts_ms, ends_ms, experience_multiplier, drop_multiplier }) {
  const when =
    ends_ms !== null
      ? h("span", { class: "tag", "data-kind": "passive" }, `On until ${moment(ends_ms)}`)
      : starts_ms !== null && `Starts ${moment(starts_ms)}`;
  return [name, when || "Over", `× ${experience_multiplier}`, `× ${drop_multiplier}`];
}

/** Lists the events that are on, then those to come, and last those that are over. */
function eventsTable() {
  /** @param {EventRow} event */
  const rank = (event) => (event.on ? 0 : (event.starts_ms ?? Number.MAX_SAFE_INTEGER));
  const rows = known.world.events.toSorted((a, b) => rank(a) - rank(b)).map(eventCells);
  return rows.length > 0
    ? table(["Event", "When", ">Experience", ">Drops"], rows)
    : hint("This world has none. Add an [[event]] to any file in data, and it appears here.");
}

/** @param {string} href @param {string} text */
const link = (href, text) => (may("player") ? h("a", { href }, text) : text);

/** @returns {View} */
export function overview() {
  const [figures, unlisted, charts, top] = [
    h("div", { class: "figures" }),
    h("div"),
    h("div", { class: "pair" }),
    h("div"),
  ];
  const events = h("div", { class: "events" }, eventsTable());
  const online = steadyTable(
    ["Name", "Map", ">Level"],
    (/** @type {Pick<LivePlayer, "name" | "map" | "level">} */ player) => player.name,
    ({ name, map, level }) => [
      link(`#/players/${encodeURIComponent(name)}`, name),
      link(`#/map/${map}`, mapName(map)),
      level,
    ],
  );
  const gold = may("inventory") ? goldCard() : undefined;
  let [hours, chartedAt] = [24, 0];
  const buttons = SPANS.map(([label, span]) =>
    button(label, () => void drawCharts(span), { "data-hours": span }),
  );

  async function drawCharts(span = hours) {
    // Another span's figures must not stand under the button that is now pressed.
    for (const element of [charts, top]) {
      element.classList.toggle("outdated", span !== hours || element.matches(".outdated"));
    }
    [hours, chartedAt] = [span, Date.now()];
    for (const element of buttons) {
      element.ariaPressed = String(element.dataset.hours === String(hours));
    }
    await readEconomy(may("odds") ? `economy?hours=${hours}` : null);
  }

  const readEconomy = latest((/** @type {Economy} */ economy) => {
    charts.classList.remove("outdated");
    top.classList.remove("outdated");
    fill(
      charts,
      chart("Gold", economy.gold, economy, "gold"),
      chart("Other items", economy.items, economy, ""),
    );
    const rows = economy.top.map((item) => [item.name, whole(item.amount)]);
    fill(
      top,
      rows.length > 0
        ? table(["Item", ">Dropped"], rows)
        : hint("No item has dropped in this time."),
    );
  });

  async function refresh() {
    fill(events, eventsTable());
    await drawCharts();
  }

  function tick() {
    const { online: players, ticks, save_lag_ms, release } = known.status;
    const longest = `Mean of ${counted(ticks.count, "tick")} in the last minute; the longest took ${ticks.max_ms.toFixed(2)} ms`;
    fill(
      figures,
      figure(
        "Online",
        whole(players.length),
        `On ${counted(new Set(players.map((player) => player.map)).size, "map")}`,
      ),
      figure(
        "Tick time",
        `${ticks.mean_ms.toFixed(3)} ms`,
        ticks.count > 0 ? longest : "Every map is asleep",
      ),
      figure(
        "Save lag",
        `${save_lag_ms.toFixed(1)} ms`,
        "From a change to its commit; play pauses at 2,000 ms",
      ),
      figure(
        "Release",
        release,
        `${counted(known.world.maps.length, "map")}, ${counted(known.world.items.length, "item")}`,
      ),
    );
    const shown = players.toSorted((a, b) => a.name.localeCompare(b.name)).slice(0, SHOWN_PLAYERS);
    online.show(shown.map(({ name, level, map }) => ({ name, level, map })));
    fill(
      unlisted,
      players.length === 0 && hint("Nobody is in the game."),
      players.length > shown.length && hint(`and ${whole(players.length - shown.length)} more`),
    );
    if (Date.now() - chartedAt > CHART_EVERY_MS) {
      drawCharts();
    }
    gold?.tick();
  }

  const element = h(
    "div",
    { class: "scroll stack" },
    figures,
    card("Events", events),
    gold?.element,
    may("odds") &&
      card("Entering the world by drops", h("div", { class: "spans" }, buttons), charts),
    h(
      "div",
      { class: "pair" },
      card("Who is online", online.element, unlisted),
      may("odds") && card("Most dropped", top),
    ),
  );
  return { element, open: tick, tick, refresh };
}
