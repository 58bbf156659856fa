// The list of quests, with the editor of one beside it.

/** @import { QuestRow } from "../api" */
/** @import { View } from "./main.js" */
/** @import { ScriptDraft } from "./script-draft.js" */
import { known, latest } from "./api.js";
import { button, counted, fill, h, steadyList } from "./dom.js";
import { questEditor } from "./quest-editor.js";
import { scriptDraftOf, scriptDrafts } from "./script-draft.js";

/** @param {QuestRow & { isChosen: boolean, isUnsaved: boolean }} row */
function drawRow({ id, name, off, states, isChosen, isUnsaved }) {
  return h(
    "a",
    { href: `#/quests/${id}`, "aria-current": isChosen && "true" },
    h("span", { class: "hint number" }, id),
    h("b", {}, name || "(no name)"),
    isUnsaved && h("span", { class: "problem" }, "not saved"),
    off && h("span", { class: "tag" }, "off"),
    states > 0 && h("span", { class: "hint states" }, counted(states, "state")),
  );
}

/** @returns {View} */
export function questsView() {
  /** @type {QuestRow[]} */
  let quests = [];
  /** @type {ScriptDraft | undefined} */
  let shown;
  let wanted = "";
  const search = h("input", {
    type: "search",
    placeholder: "Search quests",
    "aria-label": "Search quests",
    "aria-keyshortcuts": "/",
    oninput: () => show(true),
  });
  const [rows, pane] = [
    h("div", { class: "quest-rows" }),
    h("section", { class: "pane", hidden: true }),
  ];
  const showRows = steadyList(rows, (row) => row.id, drawRow);

  /** Returns the quests, and the new ones that have not been saved. */
  function all() {
    const added = [...scriptDrafts.values()]
      .filter(({ id, isUnsaved }) => isUnsaved && !quests.some((quest) => quest.id === id))
      .map(({ id, reading }) => ({ id, name: reading.name, off: false, states: 0 }));
    return [...quests, ...added];
  }

  function show(atOnce = false) {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = all().filter(({ id, name }) =>
      words.every((word) => `${id} ${name}`.toLowerCase().includes(word)),
    );
    const marked = found.map((row) => {
      const isUnsaved = scriptDrafts.get(row.id)?.isUnsaved ?? false;
      return { ...row, isChosen: `${row.id}` === wanted, isUnsaved };
    });
    showRows(marked, { atOnce });
  }

  const read = latest((/** @type {QuestRow[]} */ answer) => {
    const isFirst = quests.length === 0;
    quests = answer;
    show(isFirst);
  });
  const loaded = read("quests");

  async function add() {
    await loaded;
    location.assign(`#/quests/${Math.max(0, ...all().map(({ id }) => id)) + 1}`);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const links = [search, ...rows.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      links[links.indexOf(/** @type {never} */ (event.target)) + step]?.focus();
    } else if (event.key === "Enter" && event.target === search) {
      links[1]?.click();
    }
  }

  /** @param {string} subject */
  async function open(subject) {
    wanted = subject;
    /** @type {ScriptDraft | undefined} */
    let draft;
    try {
      draft = /^\d+$/.test(subject) ? await scriptDraftOf(Number(subject)) : undefined;
    } finally {
      if (wanted === subject && pane.isConnected) {
        shown = draft;
        const editor = draft && questEditor(draft, show);
        fill(pane, editor?.element).hidden = !editor;
        show(true);
        (editor?.title ?? search).focus();
      }
    }
  }

  const list = h(
    "section",
    { class: "list", onkeydown },
    h("div", { class: "toolbar" }, search, !known.world.read_only && button("New quest", add)),
    h("div", { class: "scroll" }, rows),
  );
  return {
    element: h("div", { class: "split quests" }, list, pane),
    open,
    async refresh() {
      await read("quests");
      if (shown && !all().some(({ id }) => id === shown?.id)) {
        // An undo, or an edit on disk, has removed the quest.
        location.assign("#/quests");
      } else {
        await shown?.follow();
      }
    },
  };
}
