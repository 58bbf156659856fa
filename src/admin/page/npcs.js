// The table of NPCs, with the editor of one beside it.

/** @import { NpcRow } from "../api" */
/** @import { View } from "./main.js" */
import { api } from "./api.js";
import { bar, button, counted, fill, h, whole } from "./dom.js";
import { drafts } from "./drafts.js";
import { editorPane } from "./editor.js";
import { npcForm } from "./npc-form.js";

/** @param {NpcRow} npc */
const damage = (npc) => [...new Set([npc.min_damage, npc.max_damage])].map(whole).join("–");

/** @type {[label: string, key: keyof NpcRow, kind: string, show?: (npc: NpcRow) => Node | string][]} */
const COLUMNS = [
  ["ID", "id", "number id", (npc) => String(npc.id)],
  [
    "Name",
    "name",
    "name",
    (npc) => h("a", { href: `#/npcs/${npc.id}`, tabindex: -1 }, npc.name || "(no name)"),
  ],
  [
    "Type",
    "type",
    "type extra",
    (npc) => h("span", { class: "tag", "data-kind": npc.type }, npc.type),
  ],
  ["Brain", "brain", "extra"],
  ["Level", "level", "number extra"],
  ["HP", "hp", "number"],
  ["Damage", "max_damage", "number extra", damage],
  ["EXP", "experience", "number"],
  ["Spawned", "spawned", "number extra"],
  [
    "Drop chance",
    "drop_chance",
    "meter extra",
    (npc) => h("div", {}, bar(npc.drop_chance), npc.drop_percent),
  ],
  ["Drops", "items", "drops", (npc) => npc.items.join(", ")],
];

const COLLATOR = new Intl.Collator();

/** @returns {View} */
export function npcsView() {
  /** @type {{ npc: NpcRow, words: string, element: HTMLTableRowElement }[]} */
  let rows = [];
  let [sortKey, isDescending, chosen] = [/** @type {keyof NpcRow} */ ("id"), false, ""];

  const search = h("input", {
    type: "search",
    placeholder: "Search by name, id, type, brain or drop",
    "aria-label": "Search NPCs",
    "aria-keyshortcuts": "/",
    oninput: show,
  });
  const [count, body] = [h("span", { class: "hint", role: "status" }), h("tbody")];
  const heads = COLUMNS.map(([label, key, kind]) => {
    const sort = () => {
      [sortKey, isDescending] = [key, sortKey === key && !isDescending];
      show();
    };
    return h("th", { class: kind, "data-key": key }, button(label, sort, { "data-repeats": true }));
  });
  const pane = editorPane("#/npcs");

  /** @param {NpcRow} npc */
  function makeRow(npc) {
    const cells = COLUMNS.map(([, key, kind, render]) => {
      const value = npc[key];
      return h(
        "td",
        { class: kind },
        render?.(npc) ?? (typeof value === "number" ? whole(value) : `${value}`),
      );
    });
    const words = [npc.id, npc.name, npc.type, npc.brain, ...npc.items];
    const element = h(
      "tr",
      { "data-id": npc.id, onclick: () => location.assign(`#/npcs/${npc.id}`) },
      cells,
    );
    return { npc, words: words.join(" ").toLowerCase(), element };
  }

  function show() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => wanted.every((word) => row.words.includes(word)));
    found.sort((a, b) => {
      const [first, second] = [a.npc[sortKey], b.npc[sortKey]];
      const order =
        typeof first === "number"
          ? first - Number(second)
          : COLLATOR.compare(`${first}`, `${second}`);
      return isDescending ? -order : order;
    });
    for (const head of heads) {
      const direction = isDescending ? "descending" : "ascending";
      head.ariaSort = head.dataset.key === sortKey ? direction : null;
    }
    fill(
      body,
      found.map((row) => row.element),
    );
    fill(
      count,
      found.length < rows.length && `${whole(found.length)} of `,
      counted(rows.length, "NPC"),
    );
    markChosen();
  }

  /** Only one row is a tab stop, and the arrow keys reach the rest. */
  function markChosen() {
    const row = [...body.rows].find((row) => row.dataset.id === chosen);
    for (const other of body.rows) {
      other.classList.toggle("chosen", other === row);
      const isUnsaved = drafts.get(`npcs/${other.dataset.id}`)?.isUnsaved ?? false;
      other.classList.toggle("unsaved", other !== row && isUnsaved);
      other
        .querySelector("a")
        ?.setAttribute("tabindex", other === (row ?? body.rows[0]) ? "0" : "-1");
    }
    return row;
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const row = event.target instanceof Element ? event.target.closest("tbody tr") : null;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const below = row ? row.nextElementSibling : body.rows[0];
      const above = row?.previousElementSibling?.querySelector("a") ?? search;
      (event.key === "ArrowDown" ? below?.querySelector("a") : above)?.focus();
      event.preventDefault();
    } else if (event.key === "Enter" && event.target === search) {
      body.rows[0]?.click();
    }
  }

  async function load() {
    /** @type {NpcRow[]} */
    const npcs = await api("npcs");

    const hadFocus = body.contains(document.activeElement);
    rows = npcs.map(makeRow);
    show();
    if (hadFocus) {
      markChosen()?.querySelector("a")?.focus();
    }
  }

  const list = h(
    "section",
    { class: "list", onkeydown },
    h("div", { class: "toolbar" }, search, count),
    h(
      "div",
      { class: "scroll" },
      h("table", { class: "npcs" }, h("thead", {}, h("tr", {}, heads)), body),
    ),
  );
  const loaded = load();
  return {
    element: h("div", { class: "split" }, list, pane.element),
    async open(subject) {
      await loaded;
      const closed = subject ? undefined : markChosen();
      chosen = subject;
      markChosen()?.scrollIntoView({ block: "nearest" });
      await pane.open(subject && `npcs/${encodeURIComponent(subject)}`, npcForm);
      if (!subject) {
        (closed?.querySelector("a") ?? search).focus();
      }
    },
    async refresh() {
      await Promise.all([load(), pane.refresh()]);
    },
  };
}

document.addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof Element && event.target.matches("input, textarea, select");
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && !isTyping && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});
