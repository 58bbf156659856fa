// Inputs for the ledger's filters and for helping a player.

/** @import { Attributes } from "./dom.js" */
import { known } from "./api.js";
import { fill, h } from "./dom.js";

const SUGGESTIONS = 20;

/** @param {string} label @param {HTMLElement} input */
export const labelled = (label, input) => h("label", {}, h("span", {}, label), input);

/**
 * Returns an input for an item's name or id, which suggests names as one types.
 * @param {Attributes} attributes
 */
export function itemInput(attributes) {
  const suggestions = h("datalist", { id: `items-${Math.random()}` });
  const input = h("input", { ...attributes, list: suggestions.id, autocomplete: "off" });
  input.addEventListener("input", () => {
    const part = input.value.trim().toLowerCase();
    const found = known.world.items.filter(({ name }) => name.toLowerCase().includes(part));
    input.after(suggestions);
    fill(
      suggestions,
      found.slice(0, SUGGESTIONS).map(({ id, name }) => h("option", { value: name }, `#${id}`)),
    );
  });
  return input;
}
