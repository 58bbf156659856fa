// Bans: the list of them, and the form that makes one.

/** @import { BanRow, Character } from "../api" */
import { api } from "./api.js";
import { button, h, hint, moment } from "./dom.js";
import { showAnswer } from "./toast.js";
import { keptForm } from "./unsaved.js";

const HOUR = 3600;

/** @type {[label: string, seconds: number | null][]} */
const TERMS = [
  ["For an hour", HOUR],
  ["For a day", 24 * HOUR],
  ["For 3 days", 72 * HOUR],
  ["For a week", 168 * HOUR],
  ["For 30 days", 720 * HOUR],
  ["For good", null],
];

/**
 * Sends an admin's command, and tells the screen to read its lists again.
 * @param {string} path
 * @param {object} [body]
 */
export async function command(path, body) {
  showAnswer(await api(path, "POST", body));
  window.dispatchEvent(new Event("moderated"));
}

/** @param {BanRow[]} bans */
export function banList(bans) {
  const entries = bans.map(({ id, account, address, machine, author, reason, at_ms, until_ms }) => {
    const whom = [account, address, machine && `machine ${machine}`].filter(Boolean).join(", ");
    const term = until_ms === null ? "For good" : `Until ${moment(until_ms)}`;
    return h(
      "li",
      {},
      h(
        "div",
        {},
        h("p", {}, h("b", {}, whom), reason && `: ${reason}`),
        hint(`${term} · ban ${id}, by ${author} on ${moment(at_ms)}`),
      ),
      button("Lift", () => command(`bans/${id}/lift`), { "aria-label": `Lift ban ${id}` }),
    );
  });
  return h("ul", { class: "entries" }, entries);
}

/** @param {Character} character */
export const banForm = ({ name }) => keptForm(`the ban of ${name}`, "ban", () => banParts(name));

/** @param {string} name */
function banParts(name) {
  const term = h(
    "select",
    { name: "term", "aria-label": "For how long" },
    TERMS.map(([label]) => h("option", { selected: label === "For a day" }, label)),
  );
  const reason = h("input", {
    name: "reason",
    maxlength: 128,
    placeholder: "Reason, for other admins",
    "aria-label": "Reason",
    autocomplete: "off",
  });
  const address = h("input", { type: "checkbox", name: "address" });
  const machine = h("input", { type: "checkbox", name: "machine" });
  const send = () =>
    command(`players/${encodeURIComponent(name)}/ban`, {
      seconds: TERMS[term.selectedIndex]?.[1],
      address: address.checked,
      machine: machine.checked,
      reason: reason.value,
    });
  const parts = [
    h("div", { class: "toolbar" }, term, reason),
    h(
      "div",
      { class: "toolbar" },
      h("label", { class: "tick" }, address, "Its address too"),
      h("label", { class: "tick" }, machine, "Its machine too"),
      h("button", { class: "grave" }, "Ban"),
    ),
  ];
  return { parts, send };
}
