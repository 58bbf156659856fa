// Bans: the list of them, and the form that makes one.

/** @import { BanReach, BanRow, Character } from "../api" */
import { api, latest, may } from "./api.js";
import { button, counted, fill, h, hint, moment, steadyList, whole } from "./dom.js";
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

/** @param {BanRow} ban */
function banRow({ id, account, address, machine, author, reason, at_ms, until_ms }) {
  const whom = [account, address, machine && `machine ${machine}`].filter(Boolean).join(", ");
  const term = until_ms === null ? "For good" : `Until ${moment(until_ms)}`;
  const lift = () => command(`bans/${id}/lift`);
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("p", {}, h("b", {}, whom), reason && `: ${reason}`),
      hint(`${term} · ban ${id}, by ${author} on ${moment(at_ms)}`),
    ),
    may("unban") && button("Lift", lift, { "aria-label": `Lift ban ${id}` }),
  );
}

export function banList() {
  const element = h("ul", { class: "entries" });
  return { element, show: steadyList(element, ({ id }) => id, banRow) };
}

/** @param {BanReach} reach */
const inWords = ({ accounts, online }) =>
  accounts === 0
    ? "This covers no other player who is known."
    : `This also covers ${counted(accounts, "other player")}, ${whole(online)} of them online now.`;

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
  const path = `players/${encodeURIComponent(name)}`;
  const reach = h("p", { class: "reach", role: "status" });
  const readReach = latest((/** @type {BanReach} */ answer) => fill(reach, inWords(answer)));
  const reachPath = () =>
    address.checked || machine.checked
      ? `${path}/ban-reach?address=${address.checked}&machine=${machine.checked}`
      : null;
  function onchange() {
    fill(reach);
    return readReach(reachPath());
  }
  async function send() {
    const asked = reachPath();
    const terms = {
      seconds: TERMS[term.selectedIndex]?.[1],
      address: address.checked,
      machine: machine.checked,
      reason: reason.value,
    };
    /** @type {BanReach | null} */
    const others = asked === null ? null : await api(asked);
    if (others?.accounts && !confirm(`${inWords(others)} Ban them all?`)) {
      return false;
    }
    await command(`${path}/ban`, terms);
    fill(reach);
  }
  const parts = [
    h("div", { class: "toolbar" }, term, reason),
    h(
      "div",
      { class: "toolbar", onchange },
      h("label", { class: "tick" }, address, "Its address too"),
      h("label", { class: "tick" }, machine, "Its machine too"),
      h("button", { class: "grave" }, "Ban"),
    ),
    reach,
  ];
  return { parts, send };
}
