// Controls that are tied to the keys of an entry, each made from the server's description of its key.

/** @import { Field, Fields, Json } from "../api" */
import { ask } from "./api.js";
import { button, fill, h, hint } from "./dom.js";
import { formatOf } from "./formats.js";
import { suggestNames } from "./names.js";

/**
 * The entry or the row whose keys some controls change in place.
 * @typedef {object} Owner
 * @property {Fields} values
 * @property {string} path Its path in problems, with a dot at the end. The entry's own is empty.
 * @property {(key: string) => void} changed
 */

/** @param {Owner} owner @param {string} key @param {Json | undefined} value */
export function set({ values, changed }, key, value) {
  if (value === undefined) {
    delete values[key];
  } else {
    values[key] = value;
  }
  changed(key);
}

/** Returns the element that shows the problems of a field and of its parts. @param {string} path */
const slot = (path) => h("div", { "data-problems": path, id: `problems-${path}` });

/** @param {Field} field @param {string} shown */
function options({ words, hint }, shown) {
  const all = new Set([...(words.includes(hint) ? [] : [""]), ...words, shown]);
  return [...all].map((word) =>
    h("option", { value: word, selected: word === shown }, word || hint),
  );
}

/** A control that is put back as it started gives the value as it was written. @param {Owner} owner @param {Field} field */
function control(owner, field) {
  const { key, control: type } = field;
  const [old, format, name] = [owner.values[key], formatOf(field), owner.path + key];
  const unset = type === "choice" && field.words.includes(field.hint) ? field.hint : "";
  const shown = old === undefined ? unset : format.show(old);
  /** @param {{ target: HTMLInputElement }} event */
  function oninput({ target: { value, checked } }) {
    if (type === "flag") {
      return set(owner, key, checked === Boolean(old) ? old : checked || undefined);
    }
    const read = () => (value.trim() ? format.read(value, old) : undefined);
    set(owner, key, value === shown ? old : read());
  }
  const common = { name, "aria-describedby": `problems-${name}` };
  if (type === "flag") {
    return h("input", { ...common, type: "checkbox", checked: Boolean(old), onchange: oninput });
  } else if (type === "choice") {
    return h("select", { ...common, onchange: oninput }, options(field, shown));
  } else if (type === "lines") {
    return h("textarea", { ...common, rows: 3, oninput }, shown);
  }
  const inputmode = type === "number" && "decimal";
  const input = h("input", {
    ...common,
    value: shown,
    placeholder: field.hint,
    inputmode,
    oninput,
  });
  if (field.of) {
    suggestNames(input, field.of, type !== "name");
  }
  return input;
}

/**
 * Returns the labelled controls of some fields, to be put in a grid.
 * @param {Owner} owner
 * @param {Field[]} fields
 * @returns {HTMLElement[]}
 */
export function controls(owner, fields) {
  return fields.flatMap((field) => {
    if (field.control === "rows" || field.control === "group") {
      return field.control === "rows" ? rows(owner, field) : group(owner, field);
    }
    const [input, words] = [control(owner, field), h("span", {}, field.label)];
    const label =
      field.control === "flag"
        ? h("label", { class: "tick" }, input, field.label)
        : h("label", {}, words, input);
    const width = field.control === "lines" ? "full" : field.is_wide && "wide";
    return h("div", { class: `field ${width || ""}` }, label, slot(owner.path + field.key));
  });
}

/** Returns the controls of an inner table, which is left out while it is empty. @param {Owner} owner @param {Field} field */
function group(owner, { key, fields }) {
  const values = /** @type {Fields} */ (owner.values[key] ?? {});
  const changed = () => set(owner, key, Object.keys(values).length > 0 ? values : undefined);
  const boxes = controls({ values, path: `${owner.path}${key}.`, changed }, fields);
  boxes[0]?.append(slot(owner.path + key));
  return boxes;
}

/**
 * Returns a row's rare fields, folded away under a line that says what they hold, and the button
 * that unfolds them. A long table has many, so empty ones are made only when they are unfolded.
 * @param {Owner} row
 * @param {Field[]} fields
 * @param {string} label
 */
function folded(row, fields, label) {
  const [summary, grid] = [h("summary"), h("div", { class: "grid" })];
  const said = () =>
    fields.flatMap((field) => {
      const value = row.values[field.key];
      return value === undefined ? [] : [`${field.label}: ${formatOf(field).show(value)}`];
    });
  /** @param {string} key */
  function changed(key) {
    fill(summary, said().join(" · "));
    row.changed(key);
  }
  const draw = () => grid.hasChildNodes() || fill(grid, controls({ ...row, changed }, fields));
  function ontoggle() {
    unfold.ariaExpanded = String(details.open);
  }
  const details = h(
    "details",
    { class: "folded", ontoggle },
    fill(summary, said().join(" · ")),
    grid,
  );
  const words = {
    title: label,
    "aria-label": label,
    "aria-expanded": "false",
    "data-repeats": true,
  };
  const unfold = button("⋯", () => draw() && details.toggleAttribute("open"), {
    class: "quiet",
    ...words,
  });
  if (summary.hasChildNodes()) {
    draw();
  }
  return { unfold, details };
}

/** Returns an editor for a list of rows, such as drops. @param {Owner} owner @param {Field} field */
function rows(owner, { key, label, fields, row_noun, help }) {
  let list = /** @type {Fields[]} */ (owner.values[key] ?? []);
  const path = owner.path + key;
  const element = h("div", { class: "rows full", role: "group", "aria-label": label });
  const {
    rare = [],
    lists = [],
    usual = [],
  } = Object.groupBy(fields, (field) =>
    field.is_rare ? "rare" : field.control === "rows" ? "lists" : "usual",
  );
  // Drops have odds in one of two forms, and their order means nothing.
  const areDrops = usual.some((field) => field.key === "rate");
  /** @param {string} key */
  const isUsed = (key) => list.some((row) => key in row);
  /** @param {Field} field */
  const isShown = ({ key }) =>
    !areDrops || isUsed(key) || (key !== "rate" && (key !== "chance" || !isUsed("rate")));

  /** @param {number} focused The row that gets the focus afterwards. */
  function update(focused, selector = "input") {
    set(owner, key, list.length > 0 ? list : undefined);
    const row = draw().querySelectorAll(":scope > .row")[focused];
    /** @type {HTMLElement} */ (
      row?.querySelector(selector) ?? row?.querySelector("input") ?? add
    ).focus();
  }
  const add = button(`Add ${row_noun}`, () => update(list.push({}) - 1), { class: "add" });

  async function useChances() {
    const sent = JSON.stringify(list);
    /** @type {Fields[]} */
    const switched = await ask("drop-chances", { rows: list, extra: key !== "drops" });
    if (element.isConnected && sent === JSON.stringify(list)) {
      list = switched;
      update(0);
    }
  }

  /** @param {Fields} values @param {number} place @param {Field[]} columns */
  function drawRow(values, place, columns) {
    const row = { values, path: `${path}.${place}.`, changed: () => owner.changed(key) };
    const more = rare.length > 0 ? folded(row, rare, `More of row ${place + 1}`) : undefined;
    const cells = columns.map((column) => {
      const cell = control(row, column);
      cell.ariaLabel = column.label;
      cell.setAttribute("aria-describedby", `problems-${path}.${place}`);
      return cell;
    });
    function moveUp() {
      list.splice(place - 1, 0, ...list.splice(place, 1));
      update(place - 1, ":scope > .up:enabled");
    }
    function remove() {
      list.splice(place, 1);
      update(place);
    }
    const up = {
      class: "quiet up",
      disabled: place === 0,
      "aria-label": `Move row ${place + 1} up`,
    };
    return h(
      "div",
      { class: "row" },
      cells,
      more?.unfold,
      !areDrops && button("↑", moveUp, up),
      button("×", remove, { class: "quiet", "aria-label": `Remove row ${place + 1}` }),
      more?.details,
      controls(row, lists),
      slot(`${path}.${place}`),
    );
  }

  function draw() {
    const columns = usual.filter(isShown);
    // So many columns scroll sideways on a narrow window anyway, so a name need not be cut.
    const wide = `minmax(${columns.length > 3 ? 10 : 6}rem, 2fr)`;
    const widths = columns.map((it) => (it.is_wide ? wide : "minmax(4rem, 1fr)"));
    const buttons = 1 + Number(rare.length > 0) + Number(!areDrops);
    element.style.setProperty("--columns", `${widths.join(" ")} repeat(${buttons}, 1.7rem)`);
    const headings = columns.map((column) => h("span", {}, column.label));
    return fill(
      element,
      list.length > 0 && h("h4", {}, label),
      list.length > 0 && h("div", { class: "headings" }, headings),
      list.map((row, place) => drawRow(row, place, columns)),
      slot(path),
      add,
      isUsed("rate") &&
        button("Switch to chances, with the same odds", useChances, { class: "add" }),
      help && hint(help),
    );
  }
  return draw();
}
