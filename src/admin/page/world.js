// The screen on which a world is built: a tab for each kind of entry, with its list and an editor.

/** @import { Fields, Kind } from "../api" */
/** @import { Draft } from "./drafts.js" */
/** @import { Column, Row } from "./entry-list.js" */
/** @import { View } from "./main.js" */
import { known, latest } from "./api.js";
import { bulkEditor } from "./bulk.js";
import { fill, h } from "./dom.js";
import { draftOf, newDraft } from "./drafts.js";
import { editorPane } from "./editor-pane.js";
import { entryList } from "./entry-list.js";
import { formatOf } from "./formats.js";
import { addressOf, fieldsOf, kindOf, TABS } from "./kinds.js";
import { NPC_COLUMNS } from "./npcs.js";
import { multiplierForm, showMultiplier, TABLE_COLUMNS } from "./tables.js";

/** The columns that the server works out. @type {Record<string, Column<any>[] | undefined>} */
const OWN_COLUMNS = {
  npc: NPC_COLUMNS,
  drop_table: TABLE_COLUMNS,
  event: [{ label: "Now", key: "on", style: "", text: (row) => (row.on ? "on" : "off") }],
};

/** @param {Kind} kind @returns {Column<any>[]} */
function columnsOf(kind) {
  const written = ["name", ...kind.columns].flatMap((key) =>
    fieldsOf(kind).filter((it) => it.key === key),
  );
  const [first, ...rest] = written.map((field, place) => {
    const { key, label, control, hint } = field;
    const [format, isNumber] = [formatOf(field), ["number", "rows"].includes(control)];
    /** @param {Fields} row */
    const text = (row) =>
      row[key] === undefined ? (control === "choice" ? hint : "") : format.show(row[key]);
    const style =
      place === 0 ? "name" : `${isNumber ? "number broad" : "long"} ${place > 1 ? "extra" : ""}`;
    const show = (/** @type {Row} */ row) => `${row[key] ?? ""}`;
    return isNumber ? { label, key, style, show } : { label, key, style, text };
  });
  const own = OWN_COLUMNS[kind.list] ?? [];
  const id = kind.is_numbered ? [{ label: "ID", key: "id", style: "number id" }] : [];
  return [...id, ...(first ? [first] : []), ...own, ...rest];
}

/** @param {Kind} kind */
function tabView(kind) {
  /** A link would clear the toast of the change that has closed the editor. */
  function close() {
    history.pushState(null, "", addressOf(kind.list));
    view.open("");
  }
  /** @param {Draft} draft */
  function open(draft) {
    if (draft.id === undefined) {
      return location.assign(`${addressOf(kind.list)}/+new`);
    }
    // The editor stays as it is, and so does the toast of the save that gave it this id.
    history.replaceState(null, "", addressOf(kind.list, draft.id));
    list.choose(`${draft.id}`);
  }
  /** @type {ReturnType<typeof bulkEditor> | undefined} */
  let bulk;
  const list = entryList(kind, columnsOf(kind), () => bulk?.changed());
  const [pane, bulkPane] = [
    editorPane({ close, open }),
    h("section", { class: "pane", hidden: true }),
  ];
  const read = latest((/** @type {Row[]} */ rows) => {
    const isOn = (/** @type {Row} */ row) =>
      known.world.events.some((it) => it.on && it.name === row.name);
    // A drop table goes by its name.
    list.show(
      rows.map((row) => ({
        ...row,
        id: row.id ?? row.name,
        on: kind.list === "event" && isOn(row),
      })),
    );
  });
  function load() {
    showMultiplier();
    return read(kind.route);
  }
  if (kind.list === "drop_table") {
    list.element.prepend(multiplierForm());
  }
  let wanted = "";
  load();
  const view = {
    element: h("div", { class: "split" }, list.element, pane.element, bulkPane),
    /** @param {string} subject An id as it is in an address, where a name has no bare plus. */
    async open(subject) {
      wanted = subject;
      const id = subject.startsWith("+") ? "" : decodeURIComponent(subject);
      bulk =
        subject === "+many" && kind.is_numbered ? bulkEditor(kind, list.picked, close) : undefined;
      fill(bulkPane, bulk?.element).hidden = !bulk;
      bulk?.title.focus();
      /** @type {Draft | undefined} */
      let draft = subject === "+new" ? newDraft(kind) : undefined;
      try {
        draft ??= id ? await draftOf(kind, id) : undefined;
      } finally {
        if (wanted === subject && pane.element.isConnected) {
          pane.show(draft);
          subject ? list.choose(`${draft?.id ?? ""}`) : list.leave();
        }
      }
    },
    async refresh() {
      bulk?.refresh();
      await Promise.all([load(), pane.refresh()]);
    },
  };
  return view;
}

/** @returns {View} */
export function worldView() {
  const links = [...TABS].map(([screen, { title }]) => h("a", { href: `#/${screen}` }, title));
  const tabs = h("nav", { class: "tabs", "aria-label": "Kinds of entry" }, links);
  const element = h("div", { class: "world" }, tabs);
  /** @type {{ kind: Kind, view: ReturnType<typeof tabView> } | undefined} */
  let current;
  return {
    element,
    async open() {
      const address = location.hash;
      const [, screen = "", subject = ""] = address.split("/");
      const kind = await kindOf(TABS.get(screen)?.list ?? "npc");
      if (address !== location.hash) {
        return;
      }
      for (const link of links) {
        link.ariaCurrent = link.hash === addressOf(kind.list) ? "page" : null;
      }
      if (current?.kind !== kind) {
        current?.view.element.remove();
        current = { kind, view: tabView(kind) };
        element.append(current.view.element);
        tabs.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
      }
      await current.view.open(TABS.has(screen) ? subject : "");
    },
    refresh: async () => current?.view.refresh(),
  };
}
