// Inputs that are tied to keys of an entry. What they cannot read is sent as text, so that the
// server's own check says what is wrong with it.

/** @import { Fields, Json } from "../api" */
/** @import { FormContext } from "./editor.js" */
import { button, fill, h, hint } from "./dom.js";

/**
 * A kind says how a value is shown in a box, and how it is read from a box that is not empty.
 * @typedef {{ show(value: Json): string, read(text: string): Json, numeric?: boolean, list?: string }} Kind
 * @typedef {{ key: string, label: string, kind: Kind, hint?: string, wide?: boolean }} Field
 */

/** Detects a number such as 2.000, which some write for two thousand. @param {string} text */
const isAmbiguous = (text) => /^[1-9]\d{0,2}[.,]\d{3}$/.test(text.trim());

/** @param {string} text */
const numberOrText = (text) =>
  /^-?\d+(\.\d+)?$/.test(text.trim()) && !isAmbiguous(text) ? Number(text) : text.trim();

/** @param {Json} value */
const listOf = (value) => (Array.isArray(value) ? value : [value]);

/** @type {Kind} */
export const TEXT = { show: String, read: (text) => text };

/** @type {Kind} */
export const NUMBER = { show: String, read: numberOrText, numeric: true };

/** A chance, in which a bare number is a percentage. @type {Kind} */
export const CHANCE = {
  show: String,
  read(text) {
    const [, part, whole = ""] = /^(.*(?:\/|\sin\s))(.*)$/i.exec(text.trim()) ?? [];
    // The server would take 1/2.500 for two in five, and refuses a comma.
    const isUnclear = part?.endsWith("/") && isAmbiguous(whole);
    const fraction = part && `${part}${isUnclear ? whole.replace(".", ",") : whole}`;
    return (
      fraction ||
      text
        .trim()
        .replace(",", ".")
        .replace(/^[\d.]+$/, "$&%")
    );
  },
};

/** A number, a range such as 5-20, or a share. @type {Kind} */
export const AMOUNT = {
  show: (value) => listOf(value).join("-"),
  read(text) {
    const range = /^\s*(\d+)\s*(?:-|–|to)\s*(\d+)\s*$/.exec(text);
    return range ? range.slice(1).map(Number) : numberOrText(text);
  },
};

/** A list of names or ids, separated by commas. @type {Kind} */
export const LIST = {
  show: (value) => listOf(value).join(", "),
  read: (text) =>
    text
      .split(",")
      .filter((part) => part.trim())
      .map(numberOrText),
};

/** A name or an id. @type {Kind} */
export const NAME = { show: String, read: numberOrText };

/** A name or an id, or a list of them. @type {Kind} */
export const NAMES = {
  show: LIST.show,
  read: (text) => (text.includes(",") ? LIST.read(text) : NAME.read(text)),
};

/** @type {Kind} */
export const WAYPOINTS = {
  show: (value) =>
    listOf(value)
      .map((point) => listOf(point).join(","))
      .join("; "),
  read: (text) =>
    text
      .split(";")
      .filter((part) => part.trim())
      .map(LIST.read),
};

/**
 * @param {FormContext} context
 * @param {Fields} owner
 * @param {string} key
 * @param {Json | undefined} value
 */
export function set(context, owner, key, value) {
  if (value === undefined) {
    delete owner[key];
  } else {
    owner[key] = value;
  }
  context.changed();
}

/**
 * Returns the element that shows the problems of a field and of its parts.
 * @param {string} field
 */
export const slot = (field) => h("div", { "data-problems": field, id: `problems-${field}` });

/**
 * @param {FormContext} context
 * @param {Fields} owner
 * @param {Field} field
 * @param {string} [row] The path of the row that holds the input.
 */
function input(context, owner, { key, label, kind, hint: placeholder }, row) {
  const value = owner[key];
  const shown = value === undefined ? "" : kind.show(value);
  const element = h("input", {
    name: row ? `${row}.${key}` : key,
    value: shown,
    placeholder,
    list: kind.list,
    inputmode: kind.numeric && "decimal",
    "aria-label": row && label,
    "aria-describedby": `problems-${row ?? key}`,
    oninput() {
      const read = () => (element.value.trim() ? kind.read(element.value) : undefined);
      set(context, owner, key, element.value === shown ? value : read());
    },
  });
  return element;
}

/**
 * @param {string} label
 * @param {string} key
 * @param {HTMLElement} control
 */
function labelled(label, key, control, wide = false) {
  return h(
    "div",
    { class: wide ? "field wide" : "field" },
    h("label", {}, h("span", {}, label), control),
    slot(key),
  );
}

/** @param {FormContext} context @param {Field} field */
export function box(context, field) {
  return labelled(field.label, field.key, input(context, context.draft, field), field.wide);
}

/**
 * Returns boxes that are folded away under a line that says what they hold.
 * @param {FormContext} context
 * @param {Fields} owner
 * @param {Field[]} fields
 * @param {string} none The line while all the boxes are empty.
 * @param {string} [row] The path of the row that holds the boxes.
 */
export function folded(context, owner, fields, none, row) {
  const summary = h("summary");
  function summarize() {
    const said = fields.flatMap(({ key, label, kind }) => {
      const value = owner[key];
      return value === undefined ? [] : [`${label}: ${kind.show(value)}`];
    });
    fill(summary, said.join(" · ") || none);
  }
  summarize();
  const boxes = fields.map((field) => {
    const path = row ? `${row}.${field.key}` : field.key;
    const control = input(context, owner, field, row);
    control.setAttribute("aria-describedby", `problems-${path}`);
    return labelled(field.label, path, control);
  });
  const grid = h("div", { class: "grid" }, boxes);
  return h("details", { class: "folded", oninput: summarize }, summary, grid);
}

/**
 * Returns a drop-down list of words, of which the first is the default.
 * @param {FormContext} context
 * @param {string} key
 * @param {string} label
 * @param {string[]} words
 * @param {() => void} [then]
 */
export function choice(context, key, label, words, then) {
  /** @param {Json | undefined} value */
  const wordFor = (value) => `${value ?? words[0]}`.toLowerCase();
  const now = wordFor(context.draft[key]);
  const options = [...new Set([...words, now])].map((word) =>
    h("option", { selected: word === now }, word),
  );
  const onchange = () => {
    const isAsSaved = select.value === wordFor(context.saved[key]);
    const word = select.value === "default" ? undefined : numberOrText(select.value);
    set(context, context.draft, key, isAsSaved ? context.saved[key] : word);
    then?.();
  };
  const select = h("select", { name: key, onchange }, options);
  return labelled(label, key, select);
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} change */
export function tick(label, checked, change) {
  /** @type {HTMLInputElement} */
  const element = h("input", {
    type: "checkbox",
    checked,
    onchange: () => change(element.checked),
  });
  return h("label", { class: "tick" }, element, label);
}

/** @param {FormContext} context @param {string} key @param {string} label */
export function flag(context, key, label) {
  /** @param {boolean} isOn */
  function change(isOn) {
    const saved = context.saved[key];
    set(context, context.draft, key, isOn === Boolean(saved) ? saved : isOn || undefined);
  }
  return h("div", { class: "field" }, tick(label, Boolean(context.draft[key]), change), slot(key));
}

/**
 * Returns a text area for a list of strings, one to a line.
 * @param {FormContext} context
 * @param {string} key
 * @param {string} label
 */
export function lines(context, key, label) {
  const oninput = () => {
    const written = area.value.split("\n").filter((line) => line.trim());
    set(context, context.draft, key, written.length > 0 ? written : undefined);
  };
  const area = h(
    "textarea",
    { name: key, rows: 4, oninput },
    listOf(context.draft[key] ?? []).join("\n"),
  );
  return labelled(label, key, area, true);
}

/** @param {HTMLDetailsElement} details @param {string} label */
function unfolder(details, label) {
  const element = button("if", () => details.toggleAttribute("open"), {
    class: "quiet",
    title: label,
    "aria-label": label,
    "aria-expanded": "false",
  });
  details.addEventListener("toggle", () => {
    element.ariaExpanded = String(details.open);
  });
  return element;
}

/**
 * Returns an editor for a list of rows, such as drops. A row keeps any keys that have no column.
 * @param {FormContext} context
 * @param {string} key
 * @param {string} noun
 * @param {Field[]} columns
 * @param {Field[]} rare These are folded away under each row.
 */
export function rows(context, key, noun, columns, rare = []) {
  const list = /** @type {Fields[]} */ (context.draft[key] ?? []);
  const element = h("div", { class: "rows" });
  const widths = columns.map((column) =>
    column.wide ? "minmax(7rem, 2fr)" : "minmax(4.5rem, 1fr)",
  );
  const buttons = rare.length > 0 ? "2rem 2rem" : "2rem";
  element.style.setProperty("--columns", `${widths.join(" ")} ${buttons}`);

  /** @param {number} focused The row that gets the focus afterwards. */
  function update(focused) {
    set(context, context.draft, key, list.length > 0 ? list : undefined);
    draw();
    (element.querySelectorAll(".row")[focused]?.querySelector("input") ?? add).focus();
  }
  const add = button(`Add ${noun}`, () => update(list.push({}) - 1), { class: "add" });

  /** @param {Fields} row @param {number} place */
  function drawRow(row, place) {
    const shown = [...columns, ...rare].map((field) => field.key);
    const unshown = Object.keys(row).filter((key) => !shown.includes(key));
    const more = rare.length > 0 && folded(context, row, rare, "", `${key}.${place}`);
    const remove = () => {
      list.splice(place, 1);
      update(place);
    };
    return h(
      "div",
      { class: "row" },
      columns.map((column) => input(context, row, column, `${key}.${place}`)),
      more && unfolder(more, `Conditions of row ${place + 1}`),
      button("×", remove, { class: "quiet", "aria-label": `Remove row ${place + 1}` }),
      more,
      unshown.length > 0 &&
        hint(`This row also has ${unshown.join(", ")}, which only its file can change.`),
      slot(`${key}.${place}`),
    );
  }
  function draw() {
    const headings = h(
      "div",
      { class: "headings" },
      columns.map((column) => h("span", {}, column.label)),
    );
    return fill(element, list.length > 0 && headings, list.map(drawRow), slot(key), add);
  }
  return draw();
}
