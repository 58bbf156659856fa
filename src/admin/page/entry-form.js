// Builds the form of any kind of entry from the server's description, and shows problems in it.

/** @import { Field, Fields, Kind, Problem, Section } from "../api" */
import { card, fill, h, hint } from "./dom.js";
import { controls } from "./fields.js";

/**
 * @typedef {object} FormContext
 * @property {Fields} values The form changes these in place, and then calls `changed`.
 * @property {() => void} changed
 * @property {Fields} [setAside] Keeps the values that the form has taken out, and may put back.
 * @property {boolean} [isNew]
 * @property {HTMLElement} [odds] It stands beside the drops.
 */

/** @param {Kind} kind @param {Section} section @param {FormContext} context */
function sectionBody(kind, { fields, help }, { values, changed, setAside = {}, isNew }) {
  const grid = h("div", { class: "grid" });
  /** @param {Field} field */
  const applies = ({ needs }) => !needs || `${values[needs[0]]}`.toLowerCase() === needs[1];

  /** Some keys may only be beside a certain value, so they go and come back with it. @param {string} key */
  function onchange(key) {
    const dependent = fields.filter((field) => field.needs?.[0] === key);
    for (const field of dependent) {
      const [from, to] = applies(field) ? [setAside, values] : [values, setAside];
      if (field.key in from) {
        to[field.key] = from[field.key];
        delete from[field.key];
      }
    }
    // A list with which a new entry starts must be there, even if it is empty.
    if (!(key in values) && Array.isArray(kind.starts_with[key])) {
      values[key] = [];
    }
    if (dependent.length > 0) {
      /** @type {HTMLElement | null} */ (draw().querySelector(`[name="${key}"]`))?.focus();
    }
    changed();
  }

  function draw() {
    const shown = fields.filter((field) => applies(field) || field.key in values);
    fill(grid, controls({ values, path: "", changed: onchange }, shown));
    for (const { key } of shown.filter((field) => field.is_fixed && !isNew)) {
      grid.querySelector(`[name="${key}"]`)?.setAttribute("readonly", "");
    }
    return grid;
  }
  return [draw(), help && hint(help)];
}

/**
 * Returns a card for each section of an entry's form.
 * @param {Kind} kind
 * @param {FormContext} context
 */
export function entryForm(kind, context) {
  return kind.sections.map((section) => {
    const body = sectionBody(kind, section, context);
    if (section.is_folded) {
      const open = section.fields.some((field) => field.key in context.values);
      return h("details", { class: "card", open }, h("summary", {}, section.title), body);
    }
    const element = card(section.title, body);
    const odds = section.has_odds && context.odds && card("True odds per kill", context.odds);
    return odds ? h("div", { class: "pair" }, element, odds) : element;
  });
}

/**
 * Shows each problem beside its field or an enclosing one, and returns the problems left over.
 * @param {HTMLElement} form
 * @param {Problem[]} problems
 */
export function placeProblems(form, problems) {
  for (const element of form.querySelectorAll("[aria-invalid]")) {
    element.removeAttribute("aria-invalid");
  }
  for (const slot of form.querySelectorAll("[data-problems]:not(:empty)")) {
    fill(slot);
  }
  /** Finds the element of a path, or of the nearest that encloses it. @param {string} attribute @param {string[]} steps */
  function nearest(attribute, steps) {
    const paths = steps.map((_, dropped) => steps.slice(0, steps.length - dropped).join("."));
    return paths
      .map((path) => form.querySelector(`[${attribute}="${CSS.escape(path)}"]`))
      .find(Boolean);
  }
  return problems.filter(({ field, level, message }) => {
    // A key that is missing is reported for the entry or the row that lacks it.
    const lacked = / has no (\w+)(;|$)/.exec(message)?.[1];
    const steps = field === null ? [] : [...field.split("."), lacked ?? ""].filter(Boolean);
    const slot = nearest("data-problems", steps);
    slot?.append(h("p", { class: `problem ${level}` }, message));
    for (let fold = slot?.closest("details"); fold; fold = fold.parentElement?.closest("details")) {
      fold.open = true;
    }
    if (level === "error") {
      nearest("name", steps)?.setAttribute("aria-invalid", "true");
    }
    return !slot;
  });
}
