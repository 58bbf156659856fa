// The NPCs of the live map, and what the chosen one is doing.

/** @import { Live, LiveNpc } from "../api" */
import { bar, button, card, counted, fill, h, hint, steadyList, whole } from "./dom.js";

/** @param {{ reason: string, rule: string }} why */
const because = ({ reason, rule }) =>
  h("span", {}, reason, " ", h("span", { class: "tag" }, `rule ${rule}`));

/** @param {LiveNpc} npc @param {boolean} isDead */
function facts({ hp, max_hp, tile, target, target_reason, decision, opponents, route }, isDead) {
  const foes = opponents?.map(({ name, damage }) => `${name} (${whole(damage)})`).join(", ");
  const left = isDead ? 0 : hp;
  const way = route?.length && `${counted(route.length, "step")}, to ${route.at(-1)?.join(", ")}`;
  const pairs = [
    ["HP", h("span", {}, `${whole(left)} of ${whole(max_hp)}`, bar(left / max_hp))],
    ["Tile", tile.join(", ")],
    ["Target", target ?? "none"],
    ["Because", target_reason ? because(target_reason) : "–"],
    ["Last act", decision.intent],
    ["Because", because(decision)],
    ["Route", way || "none"],
    ["Opponents", foes || "none"],
  ];
  return pairs.flatMap(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);
}

/** @param {(npc: LiveNpc) => void} onchoose It is called for a choice in the list. */
export function npcPanel(onchoose) {
  /**
   * Each NPC as it was last seen. The dead keep their rows, so that the list stays still.
   * @type {Map<number, LiveNpc>}
   */
  const seen = new Map();
  /** @type {Set<number>} */
  let living = new Set();
  let chosen = 0;
  const [title, details, link] = [h("h3"), h("dl"), h("a", {}, "Edit this NPC")];
  const list = h("div", { class: "roll" });

  /** @param {{ index: number, label: string, isDead: boolean, isChosen: boolean }} row */
  function drawRow({ index, label, isDead, isChosen }, old = button("", () => pick(index))) {
    old.ariaPressed = String(isChosen);
    old.classList.toggle("dead", isDead);
    return fill(old, label);
  }
  const showRows = steadyList(
    list,
    (row) => row.index,
    (/** @type {Parameters<typeof drawRow>[0]} */ row, old) =>
      drawRow(row, /** @type {HTMLButtonElement | undefined} */ (old)),
  );

  function draw(atOnce = false) {
    const rows = [...seen.values()].map(({ index, name, target }) => {
      const isDead = !living.has(index);
      const doing = isDead ? " · dead" : target ? ` → ${target}` : "";
      return { index, label: `${name} ${index}${doing}`, isDead, isChosen: index === chosen };
    });
    showRows(
      rows.sort((a, b) => a.index - b.index),
      { atOnce },
    );
    const [npc, isDead] = [seen.get(chosen), !living.has(chosen)];
    const tag = npc && isDead && h("span", { class: "tag" }, "dead");
    fill(title, npc ? `${npc.name} ${npc.index} ` : "No NPC chosen", tag);
    fill(details, npc ? facts(npc, isDead) : hint("Click one to see what it is doing, and why."));
    [link.hidden, link.href] = [!npc, `#/npcs/${npc?.id}`];
  }

  /** @param {number} index */
  function pick(index) {
    chosen = index;
    draw();
    const npc = seen.get(index);
    if (npc) {
      onchoose(npc);
    }
  }

  return {
    cards: [
      h("section", { class: "card chosen-npc" }, title, details, link),
      card("NPCs here", list),
    ],
    get chosen() {
      return chosen;
    },
    /** @param {number} index */
    choose(index) {
      chosen = index;
      draw();
    },
    /** @param {Live} live */
    show({ npcs }) {
      living = new Set(npcs.map((npc) => npc.index));
      for (const npc of npcs) {
        seen.set(npc.index, npc);
      }
      draw();
    },
    /** Forgets the dead, since a reload may have removed their spawns. */
    forgetTheDead() {
      for (const index of seen.keys()) {
        if (index !== chosen && !living.has(index)) {
          seen.delete(index);
        }
      }
    },
    clear() {
      seen.clear();
      chosen = 0;
      draw(true);
    },
  };
}
