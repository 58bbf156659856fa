// Who is online, who is banned and what admins have done, with one character beside them.

/** @import { BanRow, LogRow, PlayerRow } from "../api" */
/** @import { View } from "./main.js" */
import { known, latest, mapName, may } from "./api.js";
import { banList, command } from "./bans.js";
import { characterPane, playerLink, tags } from "./character.js";
import { card, fill, form, h, hint, moment, redrawn, steadyTable, whole } from "./dom.js";
import { deletedCard } from "./help.js";
import { keptForm } from "./unsaved.js";

const SHOWN_PLAYERS = 200;
const SHOWN_BANS = 100;
const LOAD_EVERY_MS = 5000;

/** @param {unknown[]} all @param {number} shown @param {string} advice */
const more = (all, shown, advice) =>
  all.length > shown && hint(`and ${whole(all.length - shown)} more; ${advice}`);

/** @param {PlayerRow} player */
const playerCells = (player) => [
  h("div", { class: "marks" }, playerLink(player.name), tags(player)),
  player.guild,
  h("a", { href: `#/map/${player.map}` }, mapName(player.map)),
  player.level,
];

/** @param {LogRow[]} log */
function drawLog(log) {
  const entries = log.map(({ at_ms, author, command, refusal }) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        h("p", {}, command),
        refusal && h("p", { class: "problem" }, `Refused: ${refusal}`),
        hint(`${moment(at_ms)}, by ${author}`),
      ),
    ),
  );
  return log.length > 0 ? h("ul", { class: "entries" }, entries) : hint("Nothing yet.");
}

function announcementParts() {
  const text = h("input", {
    name: "text",
    required: true,
    maxlength: 128,
    placeholder: "To everybody in the game",
    "aria-label": "Announcement",
    autocomplete: "off",
  });
  const send = () => command("announce", { text: text.value });
  return { parts: [text, h("button", {}, "Announce")], send };
}

/** Reloads the players' screen that is showing. @type {() => unknown} */
let reload = () => {};
window.addEventListener("moderated", () => reload());

/** @returns {View} */
export function playersView() {
  const pane = characterPane();
  const online = steadyTable(["Name", "Guild", "Map", ">Level"], ({ name }) => name, playerCells);
  const bans = banList();
  const [onlineNote, bansNote, log] = [h("div"), h("div"), h("div")];
  const readPlayers = latest((/** @type {PlayerRow[]} */ listed) => {
    players = listed;
    filter();
  });
  const readBans = latest((/** @type {BanRow[]} */ banned) => {
    bans.show(banned.slice(0, SHOWN_BANS));
    fill(
      bansNote,
      banned.length === 0 && hint("Nobody is banned."),
      more(banned, SHOWN_BANS, "look up a character for the bans against it."),
    );
  });
  const readLog = latest(redrawn(log, drawLog));
  /** @type {PlayerRow[]} */
  let players = [];
  let [loadedAt, loadedCount] = [0, 0];

  const search = h("input", {
    type: "search",
    name: "character",
    required: true,
    placeholder: "A name, online or not",
    "aria-label": "Character's name",
    "aria-keyshortcuts": "/",
    autocomplete: "off",
    oninput: () => filter(true),
  });
  const wanted = () => search.value.trim().toLowerCase();
  const deleted = deletedCard(wanted);

  function filter(atOnce = false) {
    deleted.filter();
    const found = players.filter(({ name }) => name.includes(wanted()));
    const listed = found.length > 0 ? found : players;
    online.show(listed.slice(0, SHOWN_PLAYERS), atOnce ? { atOnce } : {});
    fill(
      onlineNote,
      listed.length === 0 && hint("Nobody is online."),
      more(listed, SHOWN_PLAYERS, "type part of a name to find them."),
    );
  }
  function lookUp() {
    const hash = `#/players/${encodeURIComponent(wanted())}`;
    return location.hash === hash ? pane.open(wanted()) : location.assign(hash);
  }
  async function load() {
    [loadedAt, loadedCount] = [Date.now(), known.status.online.length];
    // Each part is shown as it comes, so one that fails or is slow holds up no other.
    await Promise.all([
      readPlayers("players"),
      readBans(may("bans") ? "bans" : null),
      readLog(may("ban") ? "admin-log" : null),
      deleted.load(),
      pane.refresh(),
    ]);
  }
  function tick() {
    if (Date.now() - loadedAt > LOAD_EVERY_MS || known.status.online.length !== loadedCount) {
      load();
    }
  }

  const list = h(
    "section",
    { class: "list scroll stack narrow" },
    card(
      "Players",
      form({ class: "toolbar" }, lookUp, search, h("button", {}, "Look up")),
      online.element,
      onlineNote,
    ),
    may("announce") && card("Announce", keptForm("the announcement", "toolbar", announcementParts)),
    may("bans") && card("Bans", bans.element, bansNote),
    deleted.element,
    may("ban") && card("Admin log", log),
  );
  reload = load;
  load();
  const element = h("div", { class: "split players" }, list, pane.element);
  return { element, open: pane.open, refresh: load, tick };
}
