// Edits a quest's script: tries it on the server as it is typed, shows its states, and saves.

/** @import { ScriptProblem, ScriptReading } from "../api" */
/** @import { ScriptDraft } from "./script-draft.js" */
import { known, latest, sleep } from "./api.js";
import { button, counted, fill, form, h, redrawn } from "./dom.js";
import { questGraph } from "./quest-graph.js";
import { scriptBox } from "./script-box.js";
import { scriptDrafts } from "./script-draft.js";

const TYPING_PAUSE_MS = 150;
/** A preview whose answer is this late holds up the next no longer. */
const PATIENCE_MS = 5000;

const CLASH =
  "Not saved: somebody else changed the same lines. Both versions are in the script now.";

/** @param {ScriptDraft} draft @param {() => void} onstate It is told of each change to the draft. */
export function questEditor(draft, onstate) {
  const { read_only } = known.world;
  const box = scriptBox(typed, Boolean(read_only));
  const [title, source] = [h("h2", { tabindex: -1 }), h("span", { class: "hint" })];
  const [graph, list] = [h("div", { class: "graph scroll" }), h("ul", { id: "script-problems" })];
  const state = h("span", { class: "state", role: "status" });
  const discard = button("Discard", drop);
  const submit = h("button", { class: "primary", "aria-keyshortcuts": "Control+S" }, "Save");
  let [timer, isTrying] = [0, false];
  /** The text that `draft.reading` is about, if that is known. @type {string | undefined} */
  let tried = draft.isUnsaved ? undefined : draft.text;

  const showGraph = redrawn(graph, (/** @type {ScriptReading["states"]} */ states) =>
    questGraph(states, box.goTo),
  );
  const listProblems = redrawn(list, (/** @type {ScriptProblem[]} */ problems) =>
    problems.map(({ level, line, message }) => {
      const link = line && button(`Line ${line}`, () => box.goTo(line), { class: "quiet" });
      return h("li", { class: `problem ${level}` }, link, message);
    }),
  );

  function showState() {
    const errors = draft.reading.problems.filter(({ level }) => level === "error").length;
    const lines = [
      read_only && `Read-only: ${read_only}.`,
      draft.hasClashed && CLASH,
      errors > 0 && `${counted(errors, "error")} to fix${draft.isUnsaved ? " before saving" : ""}`,
      draft.isUnsaved ? "Not saved yet" : "Live",
    ];
    fill(state, lines.find(Boolean)).classList.toggle("bad", errors > 0 || draft.hasClashed);
    fill(title, draft.reading.name || "(no name)");
    fill(source, `Quest ${draft.id} · ${draft.file || "new"}`);
    submit.disabled = discard.disabled = !draft.isUnsaved || Boolean(read_only);
    onstate();
  }

  function showReading() {
    box.mark(draft.reading.problems);
    listProblems(draft.reading.problems);
    showGraph(draft.reading.states);
    showState();
  }

  const read = latest((/** @type {ScriptReading} */ reading) => {
    // The lines of an older text's problems would be wrong.
    if (tried === draft.text) {
      draft.reading = reading;
      draft.hasClashed &&= reading.problems.some(({ level }) => level === "error");
      showReading();
    }
  });

  /** Tries the text, one request at a time. */
  async function preview() {
    if (isTrying || read_only || tried === draft.text || !element.isConnected) {
      return;
    }
    [isTrying, tried] = [true, draft.text];
    try {
      await Promise.race([read(`${draft.path}/preview`, { script: tried }), sleep(PATIENCE_MS)]);
    } catch (error) {
      tried = undefined;
      throw error;
    } finally {
      isTrying = false;
    }
    await preview();
  }

  function changed() {
    showState();
    clearTimeout(timer);
    timer = setTimeout(preview, TYPING_PAUSE_MS);
  }

  function typed() {
    draft.text = box.text;
    changed();
  }

  function drop() {
    title.focus();
    if (draft.isNew) {
      scriptDrafts.delete(draft.id);
      return location.assign("#/quests");
    }
    return draft.discard();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key.toLowerCase() === "s" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!event.repeat && !submit.disabled) {
        element.requestSubmit();
      }
    } else if (event.key === "Escape") {
      location.assign("#/quests");
    }
  }

  const element = form(
    { class: "editor quest", tabindex: -1, onkeydown },
    () => draft.save(),
    h(
      "header",
      {},
      title,
      source,
      h("a", { href: "#/quests", class: "close", "aria-label": "Close the editor" }, "×"),
    ),
    h("div", { class: "halves" }, box.element, graph),
    h("footer", {}, h("div", { class: "general" }, list), state, discard, submit),
  );
  draft.onchange = () => {
    box.text = draft.text;
    showReading();
    changed();
  };
  draft.onchange();
  // A wide graph has its start in the middle.
  requestAnimationFrame(() => graph.scrollTo((graph.scrollWidth - graph.clientWidth) / 2, 0));
  return { element, title };
}
