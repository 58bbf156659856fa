// The rows of a drop table, with items picked by name.

/** @import { Fields } from "../api" */
/** @import { FormContext } from "./editor.js" */
/** @import { Field, Kind } from "./fields.js" */
import { known } from "./api.js";
import { card, h, hint } from "./dom.js";
import { AMOUNT, CHANCE, NAME, NAMES, NUMBER, rows, TEXT } from "./fields.js";

/** What a row or a table may ask of the player, or of the time. @type {Field[]} */
export const CONDITIONS = [
  { key: "quest", label: "Quest", kind: NAME, hint: "name or id" },
  { key: "quest_state", label: "Quest state", kind: NAMES, hint: "any" },
  { key: "min_level", label: "Min level", kind: NUMBER, hint: "any" },
  { key: "max_level", label: "Max level", kind: NUMBER, hint: "any" },
  { key: "class", label: "Class", kind: NAMES, hint: "any" },
  { key: "event", label: "Event", kind: { ...TEXT, list: "events" }, hint: "always" },
];

/** @type {Field} */
const SURE_BY = { key: "sure_by", label: "Sure by kill", kind: NUMBER, hint: "never" };

/** @type {Field[]} */
const ODDS = [
  { key: "chance", label: "Chance", kind: CHANCE, hint: "5% or 1 in 20" },
  { key: "rate", label: "Rate of 64,000", kind: NUMBER },
];

/** An item whose name is shared, or is no name, is labelled with its id too. */
function itemPicker() {
  const { items } = known.world;
  const bearers = Map.groupBy(items, (item) => item.name.trim().toLowerCase());
  const labels = new Map(
    items.map(({ id, name }) => {
      const isPlain =
        bearers.get(name.trim().toLowerCase())?.length === 1 && !/^\s*$|(^|#)\d+$/.test(name);
      return [id, isPlain ? name : `${name} #${id}`];
    }),
  );
  /** @type {Kind} */
  const kind = {
    list: "items",
    show: (value) => (typeof value === "number" && labels.get(value)) || String(value),
    read(text) {
      const id = /(?:^|#)(\d+)$/.exec(text.trim());
      return id ? Number(id[1]) : text.trim();
    },
  };
  return { kind, labels: [...labels.values()] };
}

/** @param {string} id @param {string[]} values */
const datalist = (id, values) =>
  h(
    "datalist",
    { id },
    values.map((value) => h("option", { value })),
  );

/** @param {FormContext} context @param {string} key @param {string} noun */
export function dropRows(context, key, noun) {
  const saved = /** @type {Fields[]} */ (context.saved[key] ?? []);
  const written = ODDS.filter((field) => saved.some((row) => field.key in row));
  const columns = [
    { key: "item", label: "Item", kind: itemPicker().kind, hint: "Type a name", wide: true },
    { key: "amount", label: "Amount", kind: AMOUNT, hint: "1" },
    ...(written.length > 0 ? written : ODDS.slice(0, 1)),
  ];
  return rows(context, key, noun, columns, [...CONDITIONS, SURE_BY]);
}

/**
 * @param {FormContext} context
 * @param {...(HTMLElement | false)} more These are shown below the rows.
 */
export function dropsCards(context, ...more) {
  const events = known.world.events.map((event) => event.name);
  const lists = [datalist("items", itemPicker().labels), datalist("events", events)];
  const help = hint("At most one of these drops. An amount can be a range, such as 5-20.");
  return h(
    "div",
    { class: "pair" },
    card("Drops", dropRows(context, "drops", "a drop"), lists, help, more),
    card("True odds per kill", context.odds),
  );
}
