// Helping a player: giving, taking, moving, renaming, quests, and restoring a deleted character.

/** @import { CommandAnswer, DeletedRow } from "../api" */
import { api, may, Refusal } from "./api.js";
import { fill, h, hint, moment } from "./dom.js";
import { itemInput, labelled } from "./inputs.js";
import { ledgerAddress } from "./ledger.js";
import { showAnswer } from "./toast.js";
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
  const { amount, x, y, ...rest } = Object.fromEntries(given);
  if (!x !== !y) {
    throw new Refusal(400, { error: "give both X and Y, or neither" });
  }
  return { ...rest, amount: amount && Number(amount), tile: x && [Number(x), Number(y)] };
}

/**
 * Returns the parts of a form that makes a request. Until the server has said how a request went,
 * sending it again uses the same key, so a lost answer cannot make it happen twice.
 * @param {HTMLElement[]} inputs
 * @param {string} label
 * @param {string} path
 * @param {(body: Record<string, unknown>) => void} [done]
 */
function requestParts(inputs, label, path, done) {
  const submit = h("button", { class: "primary" }, label);
  const problem = h("p", { class: "problem error", role: "alert" });
  /** @type {Map<string, string>} */
  const openKeys = new Map();
  async function send() {
    fill(problem);
    let request = "";
    try {
      const body = readBody(/** @type {HTMLFormElement} */ (submit.form));
      request = JSON.stringify([path, { ...body, reason: "" }]);
      const key = openKeys.get(request) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
      openKeys.set(request, key);
      /** @type {CommandAnswer} */
      const answer = await api(path, "POST", { ...body, key });
      openKeys.delete(request);
      done?.(body);
      showAnswer(answer);
      window.dispatchEvent(new Event("moderated"));
    } catch (error) {
      const isKnown = error instanceof Refusal && [400, 404, 409].includes(error.status);
      if (isKnown) {
        openKeys.delete(request);
      }
      const unknown = "It is not known whether that was done. Send it again: it happens only once.";
      fill(problem, isKnown ? error.message : unknown);
      throw error;
    }
  }
  const row = h("div", { class: "labelled-row" }, inputs, labelled("Reason", text("reason")), submit);
  return { parts: [row, problem], send };
}

/**
 * Returns a form for each kind of help that the admin may give, of which one is shown at a time.
 * @param {string} name
 */
export function helpForms(name) {
  const kinds = KINDS.filter(([, , command]) => may(command));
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
    { name: "help", "aria-label": "What to do", onchange: () => show(choice.selectedIndex) },
    kinds.map(([route, label]) => h("option", { value: route }, label)),
  );
  if (kinds.length === 0) {
    return null;
  }
  show(0);
  return h("div", { class: "stack" }, choice, shown);
}

/** @param {DeletedRow[]} deleted */
export function deletedList(deleted) {
  const entries = deleted.slice(0, SHOWN_DELETED).map((row) => {
    const { id, name, level, account, deleted_at_ms, until_ms } = row;
    const inputs = () => [labelled("Name", text("name", name))];
    const make = () => requestParts(inputs(), "Restore", `deleted/${id}/restore`);
    return h(
      "details",
      { class: "deleted" },
      h("summary", {}, h("b", {}, name), `, level ${level}, of ${account}`),
      hint(`Deleted on ${moment(deleted_at_ms)}, and kept until ${moment(until_ms)}.`),
      h("a", { href: ledgerAddress({ character: String(id) }) }, "History of items"),
      keptForm(`the request to restore ${name} (${id})`, "help", make),
    );
  });
  const more = deleted.length > SHOWN_DELETED && "Type part of a name above to find others.";
  return [...entries, more && hint(more), deleted.length === 0 && hint("None in the last 30 days.")];
}
