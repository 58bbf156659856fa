// Edits one entry: tries each change on the server, shows its problems, and saves.

/** @import { Entry, Fields, Preview, Problem } from "../api" */
import { api, known, located, Refusal } from "./api.js";
import { button, counted, fill, h } from "./dom.js";
import { showOdds } from "./odds.js";
import { celebrate } from "./toast.js";

const TYPING_PAUSE_MS = 120;

/**
 * What a form is given. It changes `draft` in place, and then calls `changed`.
 * @typedef {{ path: string, saved: Fields, draft: Fields, changed(): void, odds: HTMLElement }} Sheet
 * @typedef {(sheet: Sheet) => HTMLElement[]} Form
 */

/**
 * Edits that are not saved, by path. They outlast a visit to another screen.
 * @type {Map<string, { entry: Entry, draft: Fields }>}
 */
export const unsaved = new Map();

window.addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

/** The keys that differ, with null for one that is gone. @param {Fields} old @param {Fields} now */
function difference(old, now) {
  const keys = Object.keys({ ...old, ...now });
  const changed = keys.filter((key) => JSON.stringify(old[key]) !== JSON.stringify(now[key]));
  return Object.fromEntries(changed.map((key) => [key, now[key] ?? null]));
}

/**
 * Puts each problem beside its field, or the nearest that holds that, and gives the rest.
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

/**
 * @param {string} path
 * @param {Entry} entry
 * @param {Fields} draft
 * @param {Form} form
 * @param {{ back: string, clashes: string[], reopen(edits: Fields, wasSaved?: boolean): Promise<void> }} pane
 */
function editor(path, entry, draft, form, pane) {
  const { read_only } = known.world;
  const [odds, general] = [
    h("div", { class: "odds" }),
    h("div", { class: "general", role: "alert" }),
  ];
  const state = h(
    "span",
    { class: "state", role: "status" },
    read_only && `Read-only: ${read_only}.`,
  );
  const discard = button("Discard", () => pane.reopen({}));
  const submit = h("button", { class: "primary", "aria-keyshortcuts": "Control+S" }, "Save");
  const edits = () => difference(entry.fields, draft);
  let [timer, isTrying, isBehind, isSaving] = [0, false, false, false];

  /** @param {Problem[]} problems */
  function report(problems) {
    const clashes = pane.clashes.map(
      (field) =>
        /** @type {Problem} */ ({
          level: "warning",
          field,
          message: `Someone else changed ${field} too, and saving replaces their change. Discard to see it.`,
        }),
    );
    const rest = place(element, [...problems, ...clashes]);
    fill(
      general,
      rest.map((it) =>
        h("p", { class: `problem ${it.level}` }, it.field === null ? located(it) : it.message),
      ),
    );
    const errors = problems.filter((problem) => problem.level === "error").length;
    const clash =
      clashes.length > 0 && `, and would replace another edit of ${pane.clashes.join(", ")}`;
    const calm = unsaved.has(path) ? `Not saved yet${clash || ""}` : "Live";
    fill(state, errors > 0 ? `${counted(errors, "error")} to fix before saving` : calm);
    state.classList.toggle("bad", errors + clashes.length > 0);
    odds.classList.toggle("stale", errors > 0);
  }

  /** One request at a time, and an answer to an older draft is not shown. */
  async function preview() {
    isBehind = isTrying;
    if (isTrying || read_only) {
      return;
    }
    isTrying = true;
    const fields = edits();
    const asked = JSON.stringify(fields);
    try {
      /** @type {Preview} */
      const answer = await api(`${path}/preview`, "POST", { fields });
      if (asked === JSON.stringify(edits())) {
        showOdds(odds, answer.loot);
        report(answer.problems);
      }
    } finally {
      isTrying = false;
    }
    await (isBehind && preview());
  }

  function changed() {
    const isDirty = Object.keys(edits()).length > 0;
    if (isDirty) {
      unsaved.set(path, { entry, draft });
    } else {
      unsaved.delete(path);
    }
    submit.disabled = discard.disabled = !isDirty;
    clearTimeout(timer);
    timer = setTimeout(preview, TYPING_PAUSE_MS);
  }

  /** @param {Event} event */
  async function save(event) {
    event.preventDefault();
    if (submit.disabled || isSaving) {
      return;
    }
    isSaving = true;
    try {
      const sent = structuredClone(draft);
      celebrate(
        "Saved, and live",
        await api(path, "PATCH", { version: entry.version, fields: edits() }),
      );
      await pane.reopen(difference(sent, draft), true);
    } catch (error) {
      refused(error);
    } finally {
      isSaving = false;
    }
  }

  /** @param {unknown} error */
  function refused(error) {
    if (error instanceof Refusal && error.problems.length > 0) {
      report(error.problems);
      /** @type {HTMLElement | null} */ (element.querySelector("[aria-invalid]"))?.focus();
    } else if (error instanceof Refusal && error.status === 409) {
      const rebase = button("Load it again, and keep my edits", () => pane.reopen(edits()));
      fill(general, h("p", { class: "problem error" }, `${error.message}.`), rebase);
    } else {
      throw error;
    }
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
      save(event);
    } else if (event.key === "Escape") {
      location.assign(pane.back);
    }
  }

  const { id, name } = entry.fields;
  const parts = form({ path, saved: entry.fields, draft, changed, odds });
  const element = h(
    "form",
    { class: "editor", tabindex: -1, onsubmit: save, onkeydown, autocomplete: "off" },
    h(
      "header",
      {},
      h("h2", { tabindex: -1 }, `${name || "(no name)"}`),
      h("span", { class: "hint" }, id && `NPC ${id} · `, entry.file),
      h("a", { href: pane.back, class: "close", "aria-label": "Close the editor" }, "×"),
    ),
    h("div", { class: "scroll" }, h("fieldset", { disabled: Boolean(read_only) }, parts)),
    h("footer", {}, general, state, discard, submit),
  );
  showOdds(odds, entry.loot);
  changed();
  return element;
}

/** Holds the editor of whichever entry is open. @param {string} back The address with none open. */
export function editorPane(back) {
  const element = h("section", { class: "pane", hidden: true });
  /** @type {{ path: string, form: Form, seen: string } | undefined} */
  let shown;

  /**
   * @param {string} path
   * @param {Form} form
   * @param {Entry} entry
   * @param {Fields} draft
   * @param {string[]} clashes Keys that both the draft and someone else have changed.
   */
  function show(path, form, entry, draft, clashes = []) {
    const isSame = shown?.path === path;
    const focused = element.contains(document.activeElement) ? document.activeElement : null;
    const scrolled = element.querySelector(".scroll")?.scrollTop ?? 0;
    /** @param {Fields} edits */
    const reopen = async (edits, wasSaved = false) => {
      unsaved.delete(path);
      /** @type {Entry} */
      const fresh = await api(path);
      // Drafts of other entries in the file are not outdated by a save from this page.
      for (const other of wasSaved ? unsaved.values() : []) {
        if (other.entry.version === entry.version && fresh.fields.name === entry.fields.name) {
          other.entry.version = fresh.version;
        }
      }
      const theirs = wasSaved ? {} : difference(entry.fields, fresh.fields);
      const merged = Object.entries({ ...structuredClone(fresh.fields), ...edits });
      if (shown?.path === path) {
        show(
          path,
          form,
          fresh,
          Object.fromEntries(merged.filter(([, value]) => value !== null)),
          Object.keys(edits).filter((key) => key in theirs),
        );
      }
    };
    shown = { path, form, seen: JSON.stringify(entry) };
    fill(element, editor(path, entry, draft, form, { back, clashes, reopen })).hidden = false;
    element.querySelector(".scroll")?.scrollTo(0, isSame ? scrolled : 0);
    if (focused || !isSame) {
      const name = CSS.escape((isSame && focused?.getAttribute("name")) || "");
      const target = element.querySelector(`[name="${name}"]`) ?? element.querySelector("h2");
      /** @type {HTMLElement | null} */ (target)?.focus({ preventScroll: true });
    }
  }

  let wanted = "";
  return {
    element,
    /** @param {string} path Empty to close. @param {Form} form */
    async open(path, form) {
      wanted = path;
      if (!path) {
        shown = undefined;
        fill(element).hidden = true;
        return;
      }
      const kept = unsaved.get(path);
      /** @type {Entry} */
      const entry =
        kept?.entry ??
        (await api(path).catch((error) => {
          shown = undefined;
          fill(element).hidden = true;
          throw error;
        }));
      if (wanted === path) {
        show(path, form, entry, kept?.draft ?? structuredClone(entry.fields));
      }
    },
    /** Follows a change made elsewhere, unless there are edits here to lose. */
    async refresh() {
      /** @type {Entry | undefined} */
      const entry = shown && (await api(shown.path));
      if (
        entry &&
        shown?.path === wanted &&
        !unsaved.has(wanted) &&
        shown.seen !== JSON.stringify(entry)
      ) {
        show(shown.path, shown.form, entry, structuredClone(entry.fields));
      }
    },
  };
}
