// The rows of a drop table, with items picked by name.

/** @import { Fields } from "../api" */
/** @import { FormContext } from "./editor.js" */
/** @import { Kind } from "./fields.js" */
import { known } from "./api.js";
import { card, h, hint } from "./dom.js";
import { AMOUNT, CHANCE, NUMBER, rows } from "./fields.js";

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
  const options = [...labels.values()].map((value) => h("option", { value }));
  return { kind, datalist: h("datalist", { id: "items" }, options) };
}

/**
 * @param {FormContext} context
 * @param {...(HTMLElement | false)} more These are shown below the rows.
 */
export function dropsCards(context, ...more) {
  const { kind, datalist } = itemPicker();
  const hasRates = /** @type {Fields[]} */ (context.saved.drops ?? []).some((row) => "rate" in row);
  const editor = rows(context, "drops", "a drop", [
    { key: "item", label: "Item", kind, hint: "Type a name", wide: true },
    { key: "amount", label: "Amount", kind: AMOUNT, hint: "1" },
    hasRates
      ? { key: "rate", label: "Rate of 64,000", kind: NUMBER }
      : { key: "chance", label: "Chance", kind: CHANCE, hint: "5% or 1/20" },
  ]);
  const help = hint("A kill drops at most one item. An amount can be a range, such as 5-20.");
  return h(
    "div",
    { class: "pair" },
    card("Drops", editor, datalist, help, more),
    card("True odds per kill", context.odds),
  );
}
