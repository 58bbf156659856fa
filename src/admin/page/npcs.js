// The columns of the list of NPCs.

/** @import { NpcRow } from "../api" */
/** @import { Column } from "./entry-list.js" */
import { bar, h, whole } from "./dom.js";

/** @param {NpcRow} npc */
const damage = (npc) => [...new Set([npc.min_damage, npc.max_damage])].map(whole).join("–");

/** @type {Column<NpcRow>[]} */
export const NPC_COLUMNS = [
  {
    label: "Type",
    key: "type",
    style: "type extra",
    show: (npc) => h("span", { class: "tag", "data-kind": npc.type }, npc.type),
  },
  { label: "Brain", key: "brain", style: "extra" },
  { label: "Level", key: "level", style: "number extra" },
  { label: "HP", key: "hp", style: "number" },
  { label: "Damage", key: "max_damage", style: "number extra", show: damage },
  { label: "EXP", key: "experience", style: "number" },
  { label: "Spawned", key: "spawned", style: "number extra" },
  {
    label: "Drop chance",
    key: "drop_chance",
    style: "meter extra",
    show: (npc) => h("div", {}, bar(npc.drop_chance), npc.drop_percent),
  },
  { label: "Drops", key: "items", style: "drops", text: (npc) => npc.items.join(", ") },
];
