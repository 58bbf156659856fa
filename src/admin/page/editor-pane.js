// Holds the editor of whichever entry is open, and keeps the caret when the editor is drawn again.

/** @import { Fields, Json } from "../api" */
/** @import { Draft } from "./drafts.js" */
/** @import { Host } from "./editor.js" */
import { fill, h } from "./dom.js";
import { same } from "./drafts.js";
import { editor, NPC_PANELS } from "./editor.js";
import { listOf } from "./formats.js";

/** @param {unknown} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
const isTextBox = (element) =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && element.type === "text");

/**
 * Moves the focus to the control that has replaced `old`, with the caret where it was.
 * @param {Element} old
 * @param {ReturnType<typeof editor>} next
 * @param {Fields} replaced The old value of each key that has a new one.
 * @param {Fields} fields
 */
function carryFocus(old, next, replaced, fields) {
  const steps = (old.getAttribute("name") ?? "").split(".");
  const [key = "", row] = steps;
  // Someone else may have added rows above this one.
  /** @type {Json | undefined} */
  const oldRow = listOf(replaced[key])[Number(row)];
  const place = listOf(fields[key]).findIndex((it) => same(it, oldRow));
  const name = (place < 0 ? steps : steps.with(1, `${place}`)).join(".");
  /** @type {HTMLElement} */
  const target = next.element.querySelector(`[name="${CSS.escape(name)}"]`) ?? next.title;
  target.focus({ preventScroll: true });
  if (isTextBox(old) && isTextBox(target)) {
    if (place >= 0 || !(key in replaced)) {
      target.value = old.value;
    }
    target.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

/** @param {Host} host Its `open` is also called when a save has given the entry another id. */
export function editorPane(host) {
  const element = h("section", { class: "pane entry", hidden: true });
  /** @type {Draft | undefined} */
  let shown;

  /** @param {Draft} draft */
  function draw(draft) {
    const panels =
      draft.kind.list === "npc" && !draft.isNew ? NPC_PANELS.map((make) => make(draft)) : [];
    let [current, id] = [editor(draft, host, panels), draft.id];
    const aside =
      panels.length > 0 &&
      h(
        "aside",
        { class: "scroll stack" },
        panels.map((it) => it.element),
      );
    fill(element, current.element, aside).hidden = false;
    // The form is drawn again only for values that it did not set itself, so a save leaves it be.
    draft.onchange = (replaced) => {
      if (!current.element.isConnected) {
        return;
      }
      const focused = current.element.contains(document.activeElement) && document.activeElement;
      const scrolled = current.element.querySelector(".scroll")?.scrollTop ?? 0;
      if (id !== draft.id) {
        current = draw(draft);
        id = draft.id;
        host.open(draft);
      } else if (Object.keys(replaced).length > 0) {
        const old = current.element;
        current = editor(draft, host, panels);
        old.replaceWith(current.element);
      } else {
        current.changed();
      }
      current.element.querySelector(".scroll")?.scrollTo(0, scrolled);
      if (focused && (!focused.isConnected || focused.matches(":disabled"))) {
        carryFocus(focused, current, replaced, draft.fields);
      }
    };
    return current;
  }

  return {
    element,
    /** @param {Draft} [draft] With none, the pane is closed. */
    show(draft) {
      if (!draft) {
        fill(element).hidden = true;
      } else if (draft !== shown) {
        const { title } = draw(draft);
        ((draft.isNew && element.querySelector("input")) || title).focus({ preventScroll: true });
      }
      shown = draft;
    },
    /** A draft with edits does not follow the server, but its odds do. */
    refresh: () => (shown?.isUnsaved ? shown.onchange({}) : shown?.follow()),
  };
}
