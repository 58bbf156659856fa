// All that is known of one character, beside the list of players.

/** @import { Character, Named, Stack } from "../api" */
/** @import { Child } from "./dom.js" */
import { known, latest, mapName, may, outranks, Refusal } from "./api.js";
import { banForm, banList, command } from "./bans.js";
import { button, card, fill, h, hint, moment, redrawn, table, whole } from "./dom.js";
import { helpForms } from "./help.js";
import { ledgerAddress } from "./ledger.js";

/** @param {string} name */
export const playerLink = (name) => h("a", { href: `#/players/${encodeURIComponent(name)}` }, name);

/** @param {string} text @param {string} [kind] */
const tag = (text, kind) => h("span", { class: "tag", "data-kind": kind }, text);

/**
 * @param {{ admin: number, hidden: boolean, muted_until_ms: number | null, frozen?: boolean }}
 * player
 */
export const tags = ({ admin, hidden, muted_until_ms, frozen }) => [
  admin > 0 && tag(`admin ${admin}`, "passive"),
  hidden && tag("hidden"),
  muted_until_ms !== null && tag("muted", "aggressive"),
  frozen && tag("frozen", "aggressive"),
];

/**
 * Shows a name and an id. The name is empty if the world no longer has that id.
 * @param {Named} thing
 */
const named = ({ id, name }) =>
  h("span", {}, name || "(not in this world)", h("small", {}, `#${id}`));

/**
 * Lists labelled values, and leaves out rows with no value.
 * @param {[label: string, value: Child][]} rows
 */
function facts(rows) {
  const given = rows.filter(([, value]) => value);
  return h(
    "dl",
    {},
    given.flatMap(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]),
  );
}

/** @param {string[]} headings @param {Child[][]} rows @param {string} none */
const tableOr = (headings, rows, none) => (rows.length > 0 ? table(headings, rows) : hint(none));

/** @param {Stack[]} list @param {string} none */
const stacks = (list, none) =>
  tableOr(
    ["Item", ">Amount"],
    list.map((stack) => [named(stack), whole(stack.amount)]),
    none,
  );

/** @param {Character} character */
function about(character) {
  const { account, guild, map, tile, partner, fiance, muted_until_ms, played_minutes } = character;
  const others = account?.characters.filter(({ name }) => name !== character.name) ?? [];
  const own = facts([
    ["Level", `${character.level}, with ${whole(character.experience)} experience`],
    ["Class", character.class.name || `Class ${character.class.id}`],
    ["Title", character.title],
    ["Place", h("a", { href: `#/map/${map.id}` }, `${mapName(map.id)}, at ${tile.join(", ")}`)],
    ["Home", character.home],
    ["Guild", guild && `${guild.name} (${guild.tag}), ${guild.rank_name || `rank ${guild.rank}`}`],
    ["Partner", partner && playerLink(partner)],
    ["Engaged to", fiance && playerLink(fiance)],
    ["Muted until", muted_until_ms !== null && moment(muted_until_ms)],
    ["Played", `${whole(Math.floor(played_minutes / 60))} h ${played_minutes % 60} min`],
  ]);
  const links = others.flatMap(({ name }, place) => [place > 0 && ", ", playerLink(name)]);
  const accounts =
    account &&
    facts([
      ["Name", account.name],
      ["Last login", account.last_login_ms === null ? "Not known" : moment(account.last_login_ms)],
      ["Address", account.address],
      ["Machine", account.machine],
      ["Also plays", others.length > 0 && h("span", {}, links)],
    ]);
  return [card("Character", own), accounts && card("Account", accounts)];
}

/** @param {Character} character */
function belongings({ inventory, gear, bank, locker, quests }) {
  const worn = gear.map((item) => [named(item)]);
  const begun = quests.map((quest) => [named(quest), quest.finished ? "Finished" : quest.state]);
  return [
    may("inventory") && card("Inventory", stacks(inventory, "Nothing is carried.")),
    may("paperdoll") && card("Gear", tableOr(["Item"], worn, "Nothing is worn.")),
    bank !== null &&
      card(
        "Bank and locker",
        h("p", {}, `${whole(bank)} gold in the bank`),
        stacks(locker, "The locker is empty."),
      ),
    may("book") && card("Quests", tableOr(["Quest", "State"], begun, "None so far.")),
  ];
}

/**
 * Builds a character's pane. Its form is made once, so that no update loses what is being typed.
 * @param {Character} first
 */
function details(first) {
  const path = `players/${encodeURIComponent(first.name)}`;
  const [header, bans] = [h("header"), banList()];
  const [upper, lower] = [h("div", { class: "pair" }), h("div", { class: "pair" })];
  const title = h("h2", { tabindex: -1 }, first.name);
  const status = h("div", { class: "marks" });
  const kick = button("Kick", () => command(`${path}/kick`), { class: "grave" });
  const close = h("a", { class: "close", href: "#/players", "aria-label": "Close" }, "×");
  const history = h("a", { href: ledgerAddress({ character: first.name }) }, "Ledger");
  fill(header, title, status, may("inventory") && history, kick, close);
  const mayHelp = outranks(first.admin) || first.name === known.status.you.name;
  const help = mayHelp && helpForms(first.name);
  const mayBan = may("ban") && first.account?.characters.every(({ admin }) => outranks(admin));
  const body = h(
    "div",
    { class: "scroll stack" },
    upper,
    help && card("Help", help),
    mayBan
      ? card("Ban the account", banForm(first), bans.element)
      : first.bans.length > 0 && card("Bans", bans.element),
    lower,
  );
  const drawUpper = redrawn(upper, about);
  const drawLower = redrawn(lower, belongings);

  /** @param {Character} character */
  function update(character) {
    const presence = character.online ? tag("online", "passive") : tag("offline");
    const banned = character.bans.length > 0 && tag("banned", "aggressive");
    fill(status, presence, tags(character), banned);
    kick.hidden =
      !(character.online || character.at_menu) || !may("kick") || !outranks(character.admin);
    body.classList.remove("outdated");
    bans.show(character.bans);
    drawUpper(character);
    drawLower(character);
  }
  /** The pane stays, since closing it would move the lists beside it. */
  function markDeleted() {
    fill(status, tag("deleted", "aggressive"));
    kick.hidden = true;
    body.classList.add("outdated");
  }
  update(first);
  return { element: h("div", { class: "editor" }, header, body), title, update, markDeleted };
}

export function characterPane() {
  const element = h("section", { class: "pane", hidden: true });
  /** @type {ReturnType<typeof details> | undefined} */
  let shown;
  let chosen = "";

  const read = latest((/** @type {Character} */ character) => {
    if (shown) {
      return shown.update(character);
    }
    shown = details(character);
    fill(element, shown.element).hidden = false;
    shown.title.focus();
  });
  const path = () => (chosen ? `players/${encodeURIComponent(chosen)}` : null);
  return {
    element,
    /** @param {string} name An empty name closes the pane. */
    async open(name) {
      [chosen, shown] = [name, undefined];
      try {
        await read(path());
      } finally {
        element.hidden = name === chosen ? !shown : element.hidden;
      }
    },
    async refresh() {
      try {
        await (shown && read(path()));
      } catch (error) {
        if (!(error instanceof Refusal && error.status === 404)) {
          throw error;
        }
        shown?.markDeleted();
      }
    },
  };
}
