// The ledger: a character's history, an item's, and one item's way from hand to hand.

/** @import { MoveRow, Side } from "../api" */
/** @import { View } from "./main.js" */
import { api, latest } from "./api.js";
import { button, card, fill, form, h, hint, table, whole } from "./dom.js";
import { itemInput, labelled } from "./inputs.js";

/** The API lists this many moves at once, and follows an item for as many. */
const PAGE_ROWS = 100;

/**
 * Returns the address of the ledger's screen. The query is escaped twice, since the page unescapes
 * an address once before a screen sees it.
 * @param {Record<string, string>} query
 */
export function ledgerAddress(query) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return `#/ledger/${String(given).replaceAll("%", "%25")}`;
}

/** @param {string} why */
export const causeName = (why) => why.replace(/^./, (first) => first.toUpperCase());

/** @param {Side} side */
const side = ({ character, deleted_id, text }) =>
  character
    ? h("a", { href: ledgerAddress({ character: String(deleted_id ?? character) }) }, text)
    : text;

/** @param {MoveRow} move */
function cells({ id, at_ms, item, item_name, amount, why, from, to, note }) {
  const follow = { href: ledgerAddress({ follow: String(id) }), "aria-label": `Follow move ${id}` };
  return [
    new Date(at_ms).toISOString().slice(0, 19).replace("T", " "),
    whole(amount),
    h("a", { href: ledgerAddress({ item: String(item) }) }, item_name || `Item ${item}`),
    h("div", {}, causeName(why), note && hint(note)),
    side(from),
    side(to),
    to.place !== "nowhere" && h("a", follow, "Follow"),
  ];
}

/** @param {MoveRow[]} moves */
const movesTable = (moves) =>
  table(["When (UTC)", ">Amount", "Item", "Why", "From", "To", ""], moves.map(cells));

/** @param {MoveRow[]} trail It is oldest first. */
function trailCard(trail) {
  const last = trail.at(-1);
  const rest = trail.length < PAGE_ROWS ? "The trail ends there." : "Follow that move to go on.";
  const end = last?.to.place === "nowhere" ? "There it was destroyed." : rest;
  return card(
    "From hand to hand",
    movesTable(trail),
    h("p", {}, `It went to ${last?.to.text}. ${end}`),
    hint("Items of one kind look alike, so each step is the first of that kind to leave."),
  );
}

/** @returns {View} */
export function ledgerView() {
  const inputs = {
    character: h("input", { name: "character", placeholder: "Anybody", autocomplete: "off" }),
    item: itemInput({ name: "item", placeholder: "Any item" }),
    since: h("input", { name: "since", placeholder: "2h, or 2027-12-24", autocomplete: "off" }),
    until: h("input", { name: "until", placeholder: "Now", autocomplete: "off" }),
  };
  const [results, problem] = [h("div"), h("p", { class: "problem error", role: "alert" })];
  let query = new URLSearchParams();

  /** @param {MoveRow[]} moves It is newest first. @param {boolean} hasMore */
  function showMoves(moves, hasMore) {
    const asked = query;
    async function older() {
      /** @type {MoveRow[]} */
      const more = await api(`ledger?${asked}&before=${moves.at(-1)?.id}`);
      if (asked === query) {
        showMoves([...moves, ...more], more.length === PAGE_ROWS);
      }
    }
    const found = moves.length > 0 ? movesTable(moves) : hint("There are no such moves.");
    fill(results, card("Moves, newest first", found, hasMore && button("Older moves", older)));
  }
  const read = latest((/** @type {MoveRow[]} */ moves) =>
    query.has("follow")
      ? fill(results, trailCard(moves.toReversed()))
      : showMoves(moves, moves.length === PAGE_ROWS),
  );

  /** @param {string} subject */
  async function open(subject) {
    query = new URLSearchParams(subject);
    for (const [name, input] of Object.entries(inputs)) {
      input.value = query.get(name) ?? "";
    }
    fill(problem);
    fill(results, hint("Reading the ledger…"));
    await read(`ledger?${query}`).catch((error) => {
      fill(results);
      fill(problem, error.message);
    });
  }
  function search() {
    const typed = Object.entries(inputs).map(([name, input]) => [name, input.value.trim()]);
    const address = ledgerAddress(Object.fromEntries(typed));
    return location.hash === address ? open(String(query)) : location.assign(address);
  }

  const filters = form(
    { class: "labelled-row" },
    search,
    labelled("Character", inputs.character),
    labelled("Item", inputs.item),
    labelled("Since (UTC)", inputs.since),
    labelled("Until (UTC)", inputs.until),
    h("button", { class: "primary" }, "Show"),
  );
  const element = h(
    "div",
    { class: "scroll stack ledger" },
    card("Ledger", filters, problem),
    results,
  );
  return { element, open };
}
