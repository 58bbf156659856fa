// Every change to the running world, with its diff and an undo.

/** @import { Edit, FileDiff } from "../api" */
/** @import { View } from "./main.js" */
import { api, latest } from "./api.js";
import { button, card, counted, fill, h, hint, moment, steadyList } from "./dom.js";
import { showOutcome } from "./toast.js";

const SHOWN_CHANGES = 8;
const SHOWN_DIFF_LINES = 2000;

/** @type {Record<string, string | undefined>} */
const LINE_KINDS = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {FileDiff} file */
function showDiff({ name, diff }) {
  const lines = diff.trimEnd().split("\n").slice(2);
  const shown = lines
    .slice(0, SHOWN_DIFF_LINES)
    .map((line) => h("span", { class: LINE_KINDS[line.charAt(0)] }, line));
  const more =
    lines.length > shown.length && hint(`and ${counted(lines.length - shown.length, "more line")}`);
  return h(
    "figure",
    {},
    h("figcaption", {}, name),
    h("pre", { class: "diff", tabindex: 0 }, shown),
    more,
  );
}

/** @param {Edit} edit @param {(id: number) => Promise<void>} undo */
function showEdit({ id, at_ms, origin, changes, can_undo }, undo) {
  const diffs = h("div");
  async function ontoggle() {
    /** @type {Edit} */
    const { files } = await api(`history/${id}`);
    fill(diffs, files?.length ? files.map(showDiff) : hint("No text was kept for this edit."));
  }
  const more = changes.length > SHOWN_CHANGES && h("li", {}, "…");
  return h(
    "article",
    { class: "card edit" },
    h(
      "header",
      {},
      h("h3", {}, `Edit ${id}`),
      h("span", { class: "hint" }, `${moment(at_ms)}, by ${origin}`),
      can_undo
        ? button("Undo", () => undo(id), { "aria-label": `Undo edit ${id}` })
        : hint("Cannot be undone here"),
    ),
    h(
      "ul",
      {},
      changes.slice(0, SHOWN_CHANGES).map((line) => h("li", {}, line)),
      more,
    ),
    h("details", { ontoggle }, h("summary", {}, "Diff"), diffs),
  );
}

/** @returns {View} */
export function historyView() {
  const [list, none] = [h("div", { class: "edits" }), h("div")];
  /** Someone else's edit must not move an Undo button under the pointer, but one's own undo shows. */
  let atOnce = true;
  /** @param {number} id */
  async function undo(id) {
    showOutcome("Undone, and live", await api(`history/${id}/undo`, "POST"));
    atOnce = true;
    await load();
  }
  const showEdits = steadyList(
    list,
    (edit) => edit.id,
    (/** @type {Edit} */ edit) => showEdit(edit, undo),
  );
  const read = latest((/** @type {Edit[]} */ edits) => {
    const help = "Each change to the running world is listed here, made on this page or in a file.";
    fill(none, edits.length === 0 && card("No edits yet", hint(help)));
    showEdits(edits, { atOnce });
    atOnce = false;
  });
  const load = () => read("history");
  return {
    element: h("div", { class: "scroll stack narrow" }, list, none),
    open: load,
    refresh: load,
  };
}
