// Edits one entry: tries each change on the server, shows its problems, and saves.

/** @import { Fields, Preview, Problem } from "../api" */
/** @import { Draft } from "./drafts.js" */
import { api, known, located, Refusal } from "./api.js";
import { button, counted, fill, form, h, redrawn } from "./dom.js";
import { draftOf } from "./drafts.js";
import { showOdds } from "./odds.js";

const TYPING_PAUSE_MS = 120;

/**
 * A form is given this context. The form changes `draft` in place, and then calls `changed`.
 * @typedef {{ path: string, saved: Fields, draft: Fields, setAside: Fields, changed(): void, odds: HTMLElement }} FormContext
 * @typedef {(context: FormContext) => HTMLElement[]} Form
 */

/**
 * Shows each problem beside its field or an enclosing one, and returns the problems left over.
 * @param {HTMLElement} form
 * @param {Problem[]} problems
 */
function place(form, problems) {
  const slots = [...form.querySelectorAll("[data-problems]")];
  for (const element of form.querySelectorAll("[aria-invalid]")) {
    element.removeAttribute("aria-invalid");
  }
  for (const slot of slots) {
    fill(slot);
  }
  /** @param {string} field @param {string | null} part */
  const holds = (field, part) => `${field}.`.startsWith(`${part}.`);
  return problems.filter(({ field, level, message }) => {
    const slot = slots.find((slot) => field && holds(field, slot.getAttribute("data-problems")));
    slot?.append(h("p", { class: `problem ${level}` }, message));
    slot?.closest("details")?.setAttribute("open", "");
    for (const input of form.querySelectorAll("[name]")) {
      if (level === "error" && field && holds(field, input.getAttribute("name"))) {
        input.setAttribute("aria-invalid", "true");
      }
    }
    return !slot;
  });
}

/** Returns the questions that must be answered before a draft can be saved. @param {Draft} draft */
function questions(draft) {
  const clashes = draft.clashes.map((key) => {
    const theirs = JSON.stringify(draft.entry.fields[key]) ?? "nothing";
    return h(
      "div",
      { class: "clash" },
      h("p", { class: "problem warning" }, `Someone else changed ${key} too, to ${theirs}.`),
      button("Keep mine", () => draft.answer(key, "mine"), { "aria-label": `Keep my ${key}` }),
      " ",
      button("Take theirs", () => draft.answer(key, "theirs"), {
        "aria-label": `Take their ${key}`,
      }),
    );
  });
  const outdated = [
    h("p", { class: "problem error" }, `${draft.outdated}.`),
    button("Load it again, and keep my edits", () => draft.loadAgain()),
  ];
  return draft.outdated ? outdated : clashes;
}

/**
 * @param {Draft} draft
 * @param {Form} layout
 * @param {string} back The address with no editor open.
 */
function editor(draft, layout, back) {
  const { read_only } = known.world;
  const [title, odds] = [h("h2", { tabindex: -1 }), h("div", { class: "odds" })];
  const [asked, unplaced] = [h("div"), h("div")];
  const ask = redrawn(asked, () => questions(draft));
  const state = h("span", { class: "state", role: "status" });
  const discard = button("Discard", () => draft.discard());
  const submit = h("button", { class: "primary", "aria-keyshortcuts": "Control+S" }, "Save");
  let [timer, errors, isTrying, isBehind] = [0, 0, false, false];

  function showState() {
    const { clashes, outdated, isUnsaved, entry } = draft;
    const lines = [
      read_only && `Read-only: ${read_only}.`,
      errors > 0 && `${counted(errors, "error")} to fix before saving`,
      clashes.length > 0 && `Not saved yet: choose whose edit of ${clashes.join(", ")} to keep`,
      isUnsaved ? "Not saved yet" : "Live",
    ];
    fill(state, lines.find(Boolean));
    fill(title, `${entry.fields.name || "(no name)"}`);
    ask([outdated, clashes.map((key) => [key, entry.fields[key]])]);
    state.classList.toggle("bad", errors + clashes.length > 0);
    odds.classList.toggle("stale", errors > 0);
    submit.disabled = discard.disabled = !isUnsaved;
  }

  /** @param {Problem[]} problems */
  function report(problems) {
    fill(
      unplaced,
      place(element, problems).map((it) =>
        h("p", { class: `problem ${it.level}` }, it.field === null ? located(it) : it.message),
      ),
    );
    errors = problems.filter((problem) => problem.level === "error").length;
    showState();
  }

  /** Previews the edits, one request at a time. An answer to an older draft is not shown. */
  async function preview() {
    isBehind = isTrying;
    if (read_only) {
      return showOdds(odds, draft.entry.loot);
    }
    if (isTrying) {
      return;
    }
    isTrying = true;
    const fields = draft.edits;
    const tried = JSON.stringify(fields);
    try {
      /** @type {Preview} */
      const answer = await api(`${draft.path}/preview`, "POST", { fields });
      if (tried === JSON.stringify(draft.edits)) {
        showOdds(odds, answer.loot);
        report(answer.problems);
      }
    } finally {
      isTrying = false;
    }
    await (isBehind && preview());
  }

  function changed() {
    showState();
    clearTimeout(timer);
    timer = setTimeout(preview, TYPING_PAUSE_MS);
  }

  /**
   * A refusal is a toast unless this editor can show it beside the fields.
   * @param {unknown} error
   */
  function refused(error) {
    showState();
    const problems = error instanceof Refusal ? error.problems : [];
    const isOwn = problems.length > 0 && problems.every((problem) => problem.field !== null);
    if (!element.isConnected || !(isOwn || draft.outdated)) {
      throw error;
    }
    if (isOwn) {
      report(problems);
      // Someone who is typing keeps their place.
      if (!document.activeElement?.matches("input, textarea")) {
        /** @type {HTMLElement | null} */ (element.querySelector("[aria-invalid]"))?.focus();
      }
    }
  }

  const save = () => draft.save().catch(refused);

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key.toLowerCase() === "s" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!event.repeat) {
        save();
      }
    } else if (event.key === "Escape") {
      location.assign(back);
    }
  }

  const { id } = draft.entry.fields;
  const parts = layout({
    path: draft.path,
    get saved() {
      return draft.entry.fields;
    },
    draft: draft.fields,
    setAside: draft.setAside,
    changed,
    odds,
  });
  const element = form(
    { class: "editor", tabindex: -1, onkeydown, autocomplete: "off" },
    save,
    h(
      "header",
      {},
      title,
      h("span", { class: "hint" }, id && `NPC ${id} · `, draft.entry.file),
      h("a", { href: back, class: "close", "aria-label": "Close the editor" }, "×"),
    ),
    h("div", { class: "scroll" }, h("fieldset", { disabled: Boolean(read_only) }, parts)),
    h(
      "footer",
      {},
      h("div", { class: "general", role: "alert" }, asked, unplaced),
      state,
      discard,
      submit,
    ),
  );
  showOdds(odds, draft.entry.loot);
  changed();
  return { element, title, changed };
}

/** @param {unknown} element */
const isTextBox = (element) =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

/**
 * Moves the focus to the control that has replaced `old`, with the caret where it was.
 * @param {Element} old
 * @param {ReturnType<typeof editor>} next
 * @param {string[]} keys The keys with new values. Any other key keeps its text as it was typed.
 */
function carryFocus(old, next, keys) {
  const name = old.getAttribute("name") ?? "";
  /** @type {HTMLElement} */
  const target = next.element.querySelector(`[name="${CSS.escape(name)}"]`) ?? next.title;
  target.focus({ preventScroll: true });
  if (isTextBox(old) && isTextBox(target)) {
    if (!keys.some((key) => `${name}.`.startsWith(`${key}.`))) {
      target.value = old.value;
    }
    target.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

/**
 * Holds the editor of whichever entry is open.
 * @param {string} back The address with no editor open.
 */
export function editorPane(back) {
  const element = h("section", { class: "pane", hidden: true });
  /** @type {Draft | undefined} */
  let shown;
  let wanted = "";

  function close() {
    shown = undefined;
    fill(element).hidden = true;
  }

  /** @param {Draft} draft @param {Form} layout */
  function show(draft, layout) {
    let current = editor(draft, layout, back);
    shown = draft;
    fill(element, current.element).hidden = false;
    current.title.focus({ preventScroll: true });
    // The form is drawn again only for values that it did not set itself, so a save leaves it be.
    draft.onchange = (keys) => {
      if (!current.element.isConnected) {
        return;
      }
      const focused = element.contains(document.activeElement) && document.activeElement;
      if (keys.length > 0) {
        const scrolled = element.querySelector(".scroll")?.scrollTop ?? 0;
        current = editor(draft, layout, back);
        fill(element, current.element).querySelector(".scroll")?.scrollTo(0, scrolled);
      } else {
        current.changed();
      }
      if (focused && (!focused.isConnected || focused.matches(":disabled"))) {
        carryFocus(focused, current, keys);
      }
    };
  }

  return {
    element,
    /** @param {string} path An empty path closes the editor. @param {Form} layout */
    async open(path, layout) {
      wanted = path;
      /** @type {Draft | undefined} */
      let draft;
      try {
        draft = path ? await draftOf(path) : undefined;
      } finally {
        if (wanted === path && element.isConnected) {
          draft ? show(draft, layout) : close();
        }
      }
    },
    /** A draft with edits does not follow the server, but its odds do. */
    refresh: () => (shown?.isUnsaved ? shown.onchange([]) : shown?.follow()),
  };
}
