// The drop tables that are shared, and the multiplier.

/** @import { TableRow } from "../api" */
/** @import { View } from "./main.js" */
/** @import { Form } from "./editor.js" */
import { api, known, mapName } from "./api.js";
import { card, counted, fill, h, hint, table } from "./dom.js";
import { CONDITIONS, dropsCards } from "./drops.js";
import { editorPane } from "./editor.js";
import { box, flag, folded, LIST, NUMBER } from "./fields.js";
import { showOutcome } from "./toast.js";
import { keptForm } from "./unsaved.js";

/** @type {Form} */
function tableForm(context) {
  const maps = box(context, {
    key: "maps",
    label: "Every kill on these maps",
    kind: LIST,
    hint: "ids, such as 4, 5",
    wide: true,
  });
  const scope = h(
    "div",
    { class: "grid" },
    maps,
    flag(context, "global", "Every kill"),
    flag(context, "each_player", "Each player"),
  );
  const conditions = folded(context, context.draft, CONDITIONS, "No conditions");
  const help = hint(
    "An NPC takes a table in its own editor. A table for each player is rolled for everybody who attacked the NPC.",
  );
  return [card("Applies to", scope, conditions, help), dropsCards(context)];
}

/** @param {TableRow} row */
function reach({ global, maps, npcs }) {
  const parts = [...maps.map(mapName), ...(npcs.length > 0 ? [counted(npcs.length, "NPC")] : [])];
  return global ? "Every kill" : parts.join(", ") || "Nothing";
}

const multiplier = h("input", {
  id: "multiplier",
  name: "multiplier",
  inputmode: "decimal",
  required: true,
  size: 6,
});

const apply = h("button", {}, "Apply");

function multiplierParts() {
  async function send() {
    const text = multiplier.value;
    const value = NUMBER.read(text.replace(/,(?!\d{3})/, "."));
    showOutcome("Saved, and live", await api("drop-multiplier", "PUT", { value }));
    multiplier.defaultValue = text;
  }
  const parts = [h("label", { for: "multiplier" }, "Multiply every chance by"), multiplier, apply];
  return { parts, send };
}

/** The box follows the world, unless it has been typed in. */
function showMultiplier() {
  const live = String(known.world.drop_multiplier);
  if (multiplier.value === multiplier.defaultValue) {
    multiplier.value = live;
  }
  multiplier.defaultValue = live;
  apply.disabled = Boolean(known.world.read_only);
}

/** @returns {View} */
export function tablesView() {
  const [list, pane] = [h("div"), editorPane("#/tables")];
  async function load() {
    showMultiplier();
    /** @type {TableRow[]} */
    const tables = await api("drop-tables");
    const rows = tables.map((row) => [
      h("a", { href: `#/tables/${encodeURIComponent(row.name)}` }, row.name),
      row.each_player ? `${reach(row)}, for each player` : reach(row),
      row.rows,
    ]);
    const none = hint(
      "This world has none. Add a [[drop_table]] with a name to any file in data, and it appears here.",
    );
    fill(list, rows.length > 0 ? table(["Name", "Applies to", ">Rows"], rows) : none);
  }
  const side = h(
    "section",
    { class: "list scroll stack" },
    card(
      "Drop multiplier",
      keptForm("the drop multiplier", "toolbar", multiplierParts),
      hint("Where a table would pass 100%, its commonest rows give way."),
    ),
    card("Shared tables", list),
  );
  load();
  return {
    element: h("div", { class: "split" }, side, pane.element),
    open: (name) => pane.open(name && `drop-tables/${encodeURIComponent(name)}`, tableForm),
    async refresh() {
      await Promise.all([load(), pane.refresh()]);
    },
  };
}
