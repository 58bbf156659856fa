// Edits one entry: tries each change on the server, shows its problems, and saves or deletes it.

/** @import { Fields, Preview, Problem, User } from "../api" */
/** @import { Draft } from "./drafts.js" */
import { api, ask, known, located, Refusal } from "./api.js";
import { button, counted, fill, form, h, hint, redrawn } from "./dom.js";
import { drafts, newDraft, pathOf, same } from "./drafts.js";
import { duelPanel } from "./duel.js";
import { entryForm, placeProblems } from "./entry-form.js";
import { fieldsOf, userLinks } from "./kinds.js";
import { observedCard, showOdds } from "./odds.js";

const TYPING_PAUSE_MS = 120;

/** Each preview loads a world. A second may start, so that one lost answer stops nothing. */
const PREVIEWS_AT_ONCE = 2;

/**
 * Makes a panel beside the form of a saved NPC. `draft.id` is the NPC's id, `draft.fields` has all
 * its unsaved fields, and `draft.edits` those that differ. `changed` is called when any may have.
 * @typedef {(draft: Draft) => { element: HTMLElement, changed?(): void }} Panel
 */

/** @type {Panel[]} */
export const NPC_PANELS = [duelPanel];

/**
 * What an editor asks of the screen that holds it.
 * @typedef {object} Host
 * @property {() => void} close
 * @property {(draft: Draft) => void} open It is called for a copy, which is a new entry's draft.
 */

/** Returns the questions that must be answered before a draft can be saved. @param {Draft} draft */
function questions(draft) {
  return draft.clashes.map((key) => {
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
}

/** Returns the buttons that copy and delete an entry. @param {Draft} draft @param {Host} host @param {HTMLElement} refusal */
function actions(draft, host, refusal) {
  const { kind } = draft;
  async function copy() {
    /** @type {Fields} */
    const fields = await api(`${draft.path}/copy`);
    const isTaken = drafts.get(pathOf(kind))?.isUnsaved;
    if (
      refusal.isConnected &&
      (!isTaken || confirm(`Replace the new ${kind.noun} that is not saved yet?`))
    ) {
      host.open(newDraft(kind, fields));
    }
  }
  async function remove() {
    /** @type {User[]} */
    const users = await api(`${draft.path}/users`);
    const cause = h("p", { class: "problem error" }, "This cannot be deleted while these use it:");
    fill(refusal, users.length > 0 && [cause, userLinks(users)]);
    const held =
      kind.list === "item" ? " Players keep any that they have, but cannot see them." : "";
    const question = `Delete ${draft.title}?${held} History can undo this.`;
    if (users.length === 0 && refusal.isConnected && confirm(question)) {
      await draft.delete();
      if (refusal.isConnected) {
        host.close();
      }
    }
  }
  return [button("Copy", copy), button("Delete", remove, { class: "grave" })];
}

/** Returns a card that lists what uses the entry, once it is unfolded. @param {Draft} draft */
function usersCard(draft) {
  const list = h("div");
  async function ontoggle() {
    /** @type {User[]} */
    const users = await api(`${draft.path}/users`);
    fill(list, users.length > 0 ? userLinks(users) : hint("Nothing refers to this."));
  }
  return h("details", { class: "card", ontoggle }, h("summary", {}, "Used by"), list);
}

/** @param {Draft} draft @param {Host} host @param {ReturnType<Panel>[]} panels */
export function editor(draft, host, panels) {
  const [{ read_only }, { kind, isNew }] = [known.world, draft];
  const [title, subtitle] = [h("h2", { tabindex: -1 }), h("span", { class: "hint" })];
  const [odds, asked, refusal, unplaced] = [
    h("div", { class: "odds" }),
    h("div"),
    h("div"),
    h("div"),
  ];
  const state = h("span", { class: "state", role: "status" });
  const discard = button("Discard", () => draft.discard());
  const submit = h(
    "button",
    { class: "primary", "aria-keyshortcuts": "Control+S" },
    isNew ? "Add" : "Save",
  );
  let [timer, errors, trying, isBehind, isSaving] = [0, 0, 0, false, false];

  function addAgain() {
    const { id: _, ...fields } = draft.fields;
    drafts.delete(draft.path);
    host.open(newDraft(kind, fields));
  }
  const gone = h(
    "p",
    { class: "problem error" },
    "This has been deleted, renamed or moved elsewhere.",
  );
  const showQuestions = redrawn(asked, () =>
    draft.isGone ? [gone, !read_only && button("Add it as new", addAgain)] : questions(draft),
  );

  function showState() {
    const { clashes, isGone, isUnsaved, entry } = draft;
    const lines = [
      read_only && `Read-only: ${read_only}.`,
      isGone && "No longer in the world",
      isSaving && "Saving…",
      errors > 0 && `${counted(errors, "error")} to fix before saving`,
      clashes.length > 0 && `Not saved yet: choose whose edit of ${clashes.join(", ")} to keep`,
      isUnsaved || isNew ? "Not saved yet" : "Live",
    ];
    fill(state, lines.find(Boolean));
    fill(title, draft.title);
    fill(subtitle, kind.is_numbered && !isNew && `${kind.noun} ${draft.id} · `, entry.file);
    showQuestions([isGone, clashes.map((key) => [key, entry.fields[key]])]);
    state.classList.toggle("bad", errors + clashes.length > 0);
    odds.classList.toggle("stale", errors > 0);
    discard.disabled = !isUnsaved;
    submit.disabled = !(isUnsaved || isNew);
  }

  /** @param {Problem[]} problems */
  function report(problems) {
    const line = (/** @type {Problem} */ it) =>
      h("p", { class: `problem ${it.level}` }, it.field === null ? located(it) : it.message);
    fill(unplaced, placeProblems(element, problems).map(line));
    errors = problems.filter((problem) => problem.level === "error").length;
    showState();
  }

  /** Previews the edits. An answer to an older draft is not shown. */
  async function preview() {
    isBehind = trying >= PREVIEWS_AT_ONCE;
    if (isBehind || !draft.isUnsaved || draft.isGone || !element.isConnected) {
      return;
    }
    const [fields, content] = [structuredClone(draft.edits), known.status.content];
    trying += 1;
    try {
      /** @type {Preview} */
      const answer = await ask(`${draft.path}/preview`, { fields });
      if (draft.isUnsaved && same(fields, draft.edits)) {
        showOdds(odds, content === known.status.content ? answer.loot : null);
        report(answer.problems);
      }
    } catch (error) {
      // A save checks the edits too, so a failed preview only leaves the odds behind.
      odds.classList.add("stale");
      fill(
        unplaced,
        hint(`These edits have not been checked. ${/** @type {Error} */ (error).message}.`),
      );
    } finally {
      trying -= 1;
    }
    await (isBehind && preview());
  }

  function changed() {
    clearTimeout(timer);
    for (const panel of panels) {
      panel.changed?.();
    }
    if (draft.isUnsaved) {
      timer = setTimeout(preview, TYPING_PAUSE_MS);
      return showState();
    }
    // An entry comes with its odds and its warnings, so opening it loads no world.
    showOdds(odds, draft.entry.loot);
    report(draft.entry.problems);
  }

  /** A refusal is a toast unless this editor can show it beside the fields. @param {unknown} error */
  function refused(error) {
    const problems = error instanceof Refusal ? error.problems : [];
    if (!element.isConnected || problems.length === 0 || problems.some((it) => it.field === null)) {
      throw error;
    }
    report(problems);
    // Someone who is typing keeps their place.
    if (!document.activeElement?.matches("input, textarea")) {
      /** @type {HTMLElement | null} */ (element.querySelector("[aria-invalid]"))?.focus();
    }
  }

  async function save() {
    isSaving = true;
    showState();
    await draft
      .save()
      .catch(refused)
      .finally(() => {
        isSaving = false;
        showState();
      });
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    // Choosing a suggestion sends an event with no key.
    if (event.key?.toLowerCase() === "s" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!event.repeat) {
        save();
      }
    } else if (event.key === "Escape") {
      host.close();
    }
  }

  const cards = entryForm(kind, {
    values: draft.fields,
    setAside: draft.setAside,
    changed,
    isNew,
    odds,
  });
  if (kind.list === "npc" && !isNew) {
    cards.splice(kind.sections.findIndex((it) => it.has_odds) + 1, 0, observedCard(draft.path));
  }
  const canBeUsed =
    !isNew && fieldsOf(kind).some((it) => it.key === "name") && !("npcs" in kind.starts_with);
  const element = form(
    { class: "editor", tabindex: -1, onkeydown, autocomplete: "off" },
    save,
    h(
      "header",
      {},
      title,
      subtitle,
      h("span", { class: "actions" }, !isNew && !read_only && actions(draft, host, refusal)),
      button("×", host.close, { class: "close quiet", "aria-label": "Close the editor" }),
    ),
    h(
      "div",
      { class: "scroll" },
      h("fieldset", { disabled: Boolean(read_only) }, cards, canBeUsed && usersCard(draft)),
    ),
    h(
      "footer",
      {},
      h("div", { class: "general", role: "alert" }, asked, refusal, unplaced),
      state,
      discard,
      submit,
    ),
  );
  showOdds(odds, draft.entry.loot);
  changed();
  return { element, title, changed };
}
