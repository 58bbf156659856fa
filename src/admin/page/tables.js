// The columns of the list of shared drop tables, and the multiplier above it.

/** @import { TableRow } from "../api" */
/** @import { Column } from "./entry-list.js" */
import { api, known, mapName } from "./api.js";
import { counted, h } from "./dom.js";
import { DECIMAL } from "./formats.js";
import { showOutcome } from "./toast.js";
import { keptForm } from "./unsaved.js";

/** @param {TableRow} row */
function reach({ global, maps, npcs }) {
  const parts = [...maps.map(mapName), ...(npcs.length > 0 ? [counted(npcs.length, "NPC")] : [])];
  return global ? "Every kill" : parts.join(", ") || "Nothing";
}

/** @type {Column<TableRow>[]} */
export const TABLE_COLUMNS = [
  {
    label: "Applies to",
    key: "maps",
    style: "long",
    text: (row) => (row.each_player ? `${reach(row)}, for each player` : reach(row)),
  },
  { label: "Rows", key: "rows", style: "number extra" },
];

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
    const value = DECIMAL.read(text);
    showOutcome("Saved, and live", await api("drop-multiplier", "PUT", { value }));
    multiplier.defaultValue = text;
  }
  const parts = [h("label", { for: "multiplier" }, "Multiply every chance by"), multiplier, apply];
  return { parts, send };
}

/** The box follows the world, unless it has been typed in. */
export function showMultiplier() {
  const live = String(known.world.drop_multiplier);
  if (multiplier.value === multiplier.defaultValue) {
    multiplier.value = live;
  }
  multiplier.defaultValue = live;
  apply.disabled = Boolean(known.world.read_only);
}

export const multiplierForm = () => keptForm("the drop multiplier", "toolbar", multiplierParts);
