// Changes the entries that are ticked in a list, as one edit with a preview.

/** @import { BulkPreview, Field, Json, Kind } from "../api" */
import { api, latest, located, Refusal } from "./api.js";
import { button, card, counted, fill, form, h, hint, table } from "./dom.js";
import { DECIMAL, formatOf } from "./formats.js";
import { addressOf, fieldsOf } from "./kinds.js";
import { showOutcome } from "./toast.js";

const TYPING_PAUSE_MS = 250;
const SHOWN_PROBLEMS = 5;
const SHOWN_ROWS = 200;
const WAYS = { percent: "change by percent", add: "change by", set: "set to" };

/** @param {Kind} kind @param {Set<string | number>} ids @param {() => void} close */
export function bulkEditor(kind, ids, close) {
  const fields = fieldsOf(kind).filter(
    (it) => it.key !== "name" && !["rows", "lines"].includes(it.control),
  );
  const fieldOf = (/** @type {string} */ key) =>
    /** @type {Field} */ (fields.find((it) => it.key === key));
  /** @type {Map<HTMLElement, () => object[]>} */
  const changes = new Map();
  const [title, list, result] = [
    h("h2", { tabindex: -1 }),
    h("div", { class: "rows" }),
    h("div", { class: "observed" }),
  ];
  const state = h("span", { class: "state", role: "status" });
  const submit = h("button", { class: "primary" }, "Save");
  list.style.setProperty("--columns", "repeat(3, minmax(5rem, 14rem)) 1.7rem");
  let [timer, version, isUnsure] = [0, "", false];

  const edit = () => ({ ids: [...ids], changes: [...changes.values()].flatMap((read) => read()) });

  const ask = latest((/** @type {BulkPreview} */ { ok, rows, problems, version: seen }) => {
    /** @param {string} key @param {Json} value */
    const shown = (key, value) => (value === null ? "–" : formatOf(fieldOf(key)).show(value));
    const cells = rows
      .slice(0, SHOWN_ROWS)
      .map(({ id, name, key, from, to }) => [
        h("a", { href: addressOf(kind.list, id) }, name || `${id}`),
        fieldOf(key).label,
        shown(key, from),
        shown(key, to),
      ]);
    fill(
      result,
      problems
        .slice(0, SHOWN_PROBLEMS)
        .map((it) => h("p", { class: `problem ${it.level}`, title: located(it) }, it.message)),
      problems.length > SHOWN_PROBLEMS &&
        hint(`and ${counted(problems.length - SHOWN_PROBLEMS, "more problem")}`),
      rows.length > 0 && table(["Name", "Key", ">Now", ">After"], cells),
      rows.length > cells.length &&
        hint(`and ${counted(rows.length - cells.length, "more change")}`),
    );
    const touched = counted(new Set(rows.map((row) => row.id)).size, kind.noun);
    fill(
      state,
      ok ? `${touched} would change` : `${counted(problems.length, "error")} to fix before saving`,
    );
    state.classList.toggle("bad", !ok);
    [version, submit.disabled] = [seen, !ok || rows.length === 0];
  });

  /** Nothing can be saved until the preview of what is in the form has been shown. */
  function changed() {
    const isEmpty = edit().changes.length === 0 || ids.size === 0;
    /** @param {Error} error */
    const failed = (error) => fill(state, error.message).classList.add("bad");
    ask(null);
    isUnsure = false;
    clearTimeout(timer);
    submit.disabled = true;
    fill(title, `Change ${counted(ids.size, kind.noun)}`);
    fill(state, isEmpty ? "Nothing to change yet" : "Checking…").classList.remove("bad");
    if (isEmpty) {
      fill(result, hint(`Tick ${kind.noun}s in the list, and say what changes.`));
    } else {
      timer = setTimeout(
        () => ask(`many/${kind.route}/preview`, edit()).catch(failed),
        TYPING_PAUSE_MS,
      );
    }
  }

  function addChange() {
    const name = `changes.${changes.size}`;
    const keys = fields.map((it) =>
      h("option", { value: it.key, selected: it.key === "hp" }, it.label),
    );
    const key = h("select", { name: `${name}.key`, "aria-label": "Key", onchange: showWays }, keys);
    const how = h("select", { name: `${name}.how`, "aria-label": "How", onchange: showExample });
    const value = h("input", { name: `${name}.value`, "aria-label": "Value" });
    function showWays() {
      const ways = Object.entries(WAYS).filter(
        ([way]) => way === "set" || fieldOf(key.value).control === "number",
      );
      fill(
        how,
        ways.map(([way, words]) => h("option", { value: way }, words)),
      );
      showExample();
    }
    function showExample() {
      const { words, control, hint } = fieldOf(key.value);
      const example = control === "flag" ? "yes or no" : words.slice(0, 3).join(", ") || hint;
      value.placeholder = how.value === "set" ? example : "10 or -10";
    }
    function read() {
      const own = formatOf(fieldOf(key.value));
      const format = how.value === "percent" ? DECIMAL : own;
      const text = how.value === "percent" ? value.value.replace(/%\s*$/, "") : value.value;
      return text.trim() ? [{ key: key.value, how: how.value, value: format.read(text) }] : [];
    }
    function remove() {
      changes.delete(row);
      row.remove();
      add.focus();
      changed();
    }
    /** @type {HTMLElement} */
    const row = h(
      "div",
      { class: "row" },
      key,
      how,
      value,
      button("×", remove, { class: "quiet", "aria-label": "Remove this change" }),
    );
    showWays();
    changes.set(row, read);
    add.before(row);
    key.focus();
  }

  async function save() {
    if (!submit.disabled) {
      // Until the answer comes, a new preview might offer to make the same change a second time.
      isUnsure = true;
      try {
        const outcome = await api(`many/${kind.route}`, "POST", { ...edit(), version });
        showOutcome("Saved, and live", outcome);
      } catch (error) {
        // These refusals are sure to have changed nothing.
        if (error instanceof Refusal && error.status >= 400 && error.status < 500) {
          changed();
        }
        throw error;
      }
      if (element.isConnected) {
        close();
      }
    }
  }

  const add = button("Add a change", addChange, { class: "add" });
  const help = hint(
    "Results are rounded. A key that an entry leaves to the world's settings is only changed by setting it.",
  );
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => event.key === "Escape" && close();
  /** @type {HTMLElement} */
  const element = form(
    {
      class: "editor",
      autocomplete: "off",
      oninput: changed,
      onchange: (/** @type {Event} */ { target }) =>
        target instanceof HTMLSelectElement && changed(),
      onkeydown,
    },
    save,
    h(
      "header",
      {},
      title,
      button("×", close, { class: "close quiet", "aria-label": "Close the editor" }),
    ),
    h(
      "div",
      { class: "scroll" },
      h("fieldset", {}, card("Changes", fill(list, add), help), card("Preview", result)),
    ),
    h("footer", {}, state, submit),
  );
  addChange();
  changed();
  return { element, title, changed, refresh: () => isUnsure || changed() };
}
