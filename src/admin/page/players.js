// Who is online, who is banned and what admins have done, with one character beside them.

/** @import { BanRow, LogRow, PlayerRow } from "../api" */
/** @import { View } from "./main.js" */
import { api, known, mapName } from "./api.js";
import { banList, command } from "./bans.js";
import { characterPane, playerLink, tags } from "./character.js";
import { card, form, h, hint, moment, redrawn, table, whole } from "./dom.js";
import { keptForm } from "./unsaved.js";

const SHOWN_PLAYERS = 200;
const SHOWN_BANS = 100;
const LOAD_EVERY_MS = 5000;

/** @param {unknown[]} all @param {number} shown @param {string} advice */
const more = (all, shown, advice) =>
  all.length > shown && hint(`and ${whole(all.length - shown)} more; ${advice}`);

/** @param {PlayerRow[]} players */
function drawOnline(players) {
  const rows = players
    .slice(0, SHOWN_PLAYERS)
    .map((player) => [
      h("div", { class: "marks" }, playerLink(player.name), tags(player)),
      player.guild,
      h("a", { href: `#/map/${player.map}` }, mapName(player.map)),
      player.level,
    ]);
  return [
    rows.length > 0 ? table(["Name", "Guild", "Map", ">Level"], rows) : hint("Nobody is online."),
    more(players, SHOWN_PLAYERS, "type part of a name to find them."),
  ];
}

/** @param {BanRow[]} bans */
const drawBans = (bans) => [
  bans.length > 0 ? banList(bans.slice(0, SHOWN_BANS)) : hint("Nobody is banned."),
  more(bans, SHOWN_BANS, "look up a character for the bans against it."),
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
  const [online, bans, log] = [h("div"), h("div"), h("div")];
  const showOnline = redrawn(online, drawOnline);
  const showBans = redrawn(bans, drawBans);
  const showLog = redrawn(log, drawLog);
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
    oninput: filter,
  });
  const wanted = () => search.value.trim().toLowerCase();

  function filter() {
    const found = players.filter(({ name }) => name.includes(wanted()));
    showOnline(found.length > 0 ? found : players);
  }
  function lookUp() {
    const hash = `#/players/${encodeURIComponent(wanted())}`;
    return location.hash === hash ? pane.open(wanted()) : location.assign(hash);
  }
  async function load() {
    [loadedAt, loadedCount] = [Date.now(), known.status.online.length];
    /** @type {[PlayerRow[], BanRow[], LogRow[], unknown]} */
    const [listed, banned, logged] = await Promise.all([
      api("players"),
      api("bans"),
      api("admin-log"),
      pane.refresh(),
    ]);
    players = listed;
    filter();
    showBans(banned);
    showLog(logged);
  }
  function tick() {
    if (Date.now() - loadedAt > LOAD_EVERY_MS || known.status.online.length !== loadedCount) {
      load();
    }
  }

  const list = h(
    "section",
    { class: "list scroll stack narrow" },
    card("Players", form({ class: "toolbar" }, lookUp, search, h("button", {}, "Look up")), online),
    card("Announce", keptForm("the announcement", "toolbar", announcementParts)),
    card("Bans", bans),
    card("Admin log", log),
  );
  reload = load;
  load();
  const element = h("div", { class: "split players" }, list, pane.element);
  return { element, open: pane.open, refresh: load, tick };
}
