// The overview's card of where gold comes from, where it goes, and who has gained most.

/** @import { Gold, GoldDay, GoldFlow } from "../api" */
import { latest } from "./api.js";
import { bar, button, card, h, hint, redrawn, table, whole } from "./dom.js";
import { causeName, ledgerAddress } from "./ledger.js";

const READ_EVERY_MS = 30_000;

/** @type {[label: string, days: number][]} */
const SPANS = [
  ["Today", 1],
  ["7 days", 7],
  ["30 days", 30],
];

/** @typedef {"made" | "gone"} Way */

/**
 * Sums flows by their cause, largest first.
 * @param {GoldFlow[]} flows @param {Way} way
 */
function byCause(flows, way) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const flow of flows.filter((flow) => flow[way] > 0)) {
    sums.set(flow.why, (sums.get(flow.why) ?? 0) + flow[way]);
  }
  return [...sums].toSorted(([, a], [, b]) => b - a);
}

/** @param {string} title @param {GoldFlow[]} flows @param {Way} way */
function causes(title, flows, way) {
  const sums = byCause(flows, way);
  const most = sums[0]?.[1] ?? 1;
  const rows = sums.map(([why, gold]) => [causeName(why), bar(gold / most), whole(gold)]);
  return h("div", {}, table([title, "", ">Gold"], rows), rows.length === 0 && hint("None."));
}

/** @param {GoldDay} day */
function dayCells({ from_ms, flows }) {
  /** @param {Way} way */
  const total = (way) => flows.reduce((sum, flow) => sum + flow[way], 0);
  /** @param {Way} way */
  const parts = (way) => byCause(flows, way).map(([why, gold]) => `${why} ${whole(gold)}`);
  /** @param {Way} way */
  const cell = (way) => h("div", {}, whole(total(way)), hint(parts(way).join(", ")));
  const date = new Date(from_ms).toISOString().slice(0, 10);
  return [date, cell("made"), cell("gone"), whole(total("made") - total("gone"))];
}

/** @param {Gold} gold */
function draw({ days, gainers }) {
  const flows = days.flatMap((day) => day.flows);
  const gained = gainers.map(({ name, deleted_id, gold }) => [
    h(
      "a",
      { href: ledgerAddress({ character: String(deleted_id ?? name), item: "1" }) },
      name,
      deleted_id !== null && " (deleted)",
    ),
    whole(gold),
  ]);
  const busy = days.filter((day) => day.flows.length > 0).toReversed();
  return [
    h(
      "div",
      { class: "gold-totals" },
      causes("Comes from", flows, "made"),
      causes("Goes to", flows, "gone"),
      h("div", {}, table(["Gained most", ">Gold"], gained), gained.length === 0 && hint("Nobody.")),
    ),
    busy.length > 0 && table(["Day (UTC)", ">Made", ">Destroyed", ">Change"], busy.map(dayCells)),
  ];
}

export function goldCard() {
  const body = h("div", { class: "stack" });
  const show = redrawn(body, draw);
  const read = latest((/** @type {Gold} */ gold) => {
    body.classList.remove("outdated");
    show(gold);
  });
  let [days, readAt] = [7, 0];
  const buttons = SPANS.map(([label, span]) =>
    button(label, () => void load(span), { "data-days": span }),
  );
  function load(span = days) {
    body.classList.toggle("outdated", span !== days || body.matches(".outdated"));
    [days, readAt] = [span, Date.now()];
    for (const element of buttons) {
      element.ariaPressed = String(element.dataset.days === String(days));
    }
    return read(`gold?days=${days}`);
  }
  const element = card("Gold", h("div", { class: "spans" }, buttons), body);
  element.classList.add("gold-flows");
  return { element, tick: () => Date.now() - readAt > READ_EVERY_MS && load() };
}
