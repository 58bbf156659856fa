// Helping a player: giving, taking, moving, renaming, quests, and restoring a deleted character.

/** @import { DeletedRow } from "../api" */
import { latest, may, Refusal } from "./api.js";
import { command } from "./bans.js";
import { card, fill, h, hint, moment, steadyList } from "./dom.js";
import { itemInput, labelled } from "./inputs.js";
import { ledgerAddress } from "./ledger.js";
import { keptForm } from "./unsaved.js";

const SHOWN_DELETED = 20;

/** @param {string} name @param {string} [placeholder] One that is given makes the input optional. */
const text = (name, placeholder) =>
  h("input", { name, placeholder, required: !placeholder, maxlength: 128, autocomplete: "off" });

/** @param {string} name @param {Record<string, string | number | boolean>} attributes */
const number = (name, attributes) => h("input", { name, type: "number", ...attributes });

const items = () => [
  labelled("Item", itemInput({ name: "item", required: true })),
  labelled("Amount", number("amount", { min: 1, value: 1, required: true })),
];

const pockets = () =>
  h(
    "select",
    { name: "from" },
    ["inventory", "worn", "bank", "locker"].map((pocket) => h("option", {}, pocket)),
  );

/** @type {[route: string, label: string, command: string, inputs: () => HTMLElement[]][]} */
const KINDS = [
  ["give", "Give an item", "spawnitem", items],
  ["take", "Take an item", "set", () => [...items(), labelled("From", pockets())]],
  [
    "move",
    "Move",
    "warptome",
    () => [
      labelled("Map", text("map")),
      labelled("X", number("x", { min: 0, placeholder: "Middle" })),
      labelled("Y", number("y", { min: 0, placeholder: "Middle" })),
    ],
  ],
  ["rename", "Rename", "set", () => [labelled("New name", text("name"))]],
  [
    "quest",
    "Set a quest's state",
    "set",
    () => [labelled("Quest", text("quest")), labelled("State", text("state"))],
  ],
];

/** @param {HTMLFormElement} element */
function readBody(element) {
  const given = [...new FormData(element)].filter(([, value]) => value);
  const { amount, x, y, why: reason, ...rest } = Object.fromEntries(given);
  if (!x !== !y) {
    throw new Refusal(400, { error: "give both X and Y, or neither" });
  }
  return { ...rest, reason, amount: amount && Number(amount), tile: x && [Number(x), Number(y)] };
}

/**
 * Returns the parts of a form that makes a request.
 * @param {HTMLElement[]} inputs
 * @param {string} label
 * @param {string} path
 * @param {(body: Record<string, unknown>) => void} [done]
 */
function requestParts(inputs, label, path, done) {
  const submit = h("button", { class: "primary" }, label);
  const problem = h("p", { class: "problem error", role: "alert" });
  async function send() {
    fill(problem);
    try {
      const body = readBody(/** @type {HTMLFormElement} */ (submit.form));
      await command(path, body);
      done?.(body);
      return true;
    } catch (error) {
      fill(problem, error instanceof Error && error.message);
      return false;
    }
  }
  const row = h("div", { class: "labelled-row" }, inputs, labelled("Reason", text("why")), submit);
  return { parts: [row, problem], send };
}

/**
 * Returns a form for each kind of help that the admin may give, of which one is shown at a time.
 * @param {string} name
 */
export function helpForms(name) {
  const kinds = KINDS.filter(([, , needed]) => may(needed));
  const shown = h("div");
  /** @param {Record<string, unknown>} body */
  const followRename = (body) =>
    body.name && location.assign(`#/players/${String(body.name).trim().toLowerCase()}`);
  /** @param {number} place */
  function show(place) {
    const [route, label, , inputs] = kinds[place] ?? [];
    const path = `players/${encodeURIComponent(name)}/${route}`;
    const make = () => requestParts(inputs?.() ?? [], label ?? "", path, followRename);
    fill(shown, keptForm(`the request to ${route} for ${name}`, "help", make));
  }
  const choice = h(
    "select",
    { name: "help", "aria-label": "What to do" },
    kinds.map(([route, label]) => h("option", { value: route }, label)),
  );
  if (kinds.length === 0) {
    return null;
  }
  choice.addEventListener("change", () => show(choice.selectedIndex));
  show(0);
  return h("div", { class: "stack" }, choice, shown);
}

/** @param {DeletedRow} row */
function deletedEntry({ id, name, level, account, deleted_at_ms, until_ms }) {
  const make = () =>
    requestParts([labelled("Name", text("name", name))], "Restore", `deleted/${id}/restore`);
  return h(
    "details",
    { class: "deleted" },
    h("summary", {}, h("b", {}, name), `, level ${level}, of the account ${account}`),
    hint(`Deleted on ${moment(deleted_at_ms)}, and kept until ${moment(until_ms)}.`),
    h("a", { href: ledgerAddress({ character: String(id) }) }, "Ledger"),
    keptForm(`the request to restore ${name} (${id})`, "help", make),
  );
}

/**
 * Makes the list of the characters that can be restored.
 * @param {() => string} wanted Gives the part of a name that the admin is looking for.
 */
export function deletedCard(wanted) {
  const [list, note] = [h("div"), h("div")];
  const show = steadyList(list, (/** @type {DeletedRow} */ row) => String(row.id), deletedEntry);
  /** @type {DeletedRow[]} */
  let deleted = [];
  function filter() {
    const found = deleted.filter(({ name }) => name.includes(wanted()));
    show(found.slice(0, SHOWN_DELETED));
    fill(
      note,
      found.length === 0 && hint(deleted.length > 0 ? "None of that name." : "None in 30 days."),
      found.length > SHOWN_DELETED && hint("Type part of a name above to find the others."),
    );
  }
  const read = latest((/** @type {DeletedRow[]} */ rows) => {
    deleted = rows;
    filter();
  });
  const element = may("set") && card("Deleted characters", list, note);
  return { element, filter, load: () => read(element ? "deleted" : null) };
}
