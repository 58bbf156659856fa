// The kinds of entry, as the server describes them, and the addresses of their editors.

/** @import { Kind, User } from "../api" */
import { api } from "./api.js";
import { counted, h, hint } from "./dom.js";

const SHOWN_USERS = 100;

/** The title and the list of each kind, by the start of its address. */
export const TABS = new Map([
  ["npcs", { title: "NPCs", list: "npc" }],
  ["items", { title: "Items", list: "item" }],
  ["spells", { title: "Spells", list: "spell" }],
  ["shops", { title: "Shops", list: "shop" }],
  ["trainers", { title: "Trainers", list: "trainer" }],
  ["tables", { title: "Drop tables", list: "drop_table" }],
  ["events", { title: "Events", list: "event" }],
  ["spawns", { title: "Spawns", list: "spawn" }],
  ["spawn-changes", { title: "Spawn changes", list: "spawn_change" }],
]);

/** @type {Record<string, string | undefined>} */
const SCREENS = {
  ...Object.fromEntries([...TABS].map(([screen, { list }]) => [list, screen])),
  map: "map",
  quest: "quests",
};

/** @type {Kind[] | undefined} */
let kinds;

/** @param {string} list A kind's name in the world's files, such as "npc" or "spawn". */
export async function kindOf(list) {
  kinds ??= /** @type {Kind[]} */ (await api("kinds"));
  return /** @type {Kind} */ (kinds.find((kind) => kind.list === list));
}

/** @param {Kind} kind */
export const fieldsOf = (kind) => kind.sections.flatMap((section) => section.fields);

/**
 * Returns the address of an entry's editor, or with no id that of its list.
 * @param {string} list
 * @param {string | number} [id]
 */
export const addressOf = (list, id) =>
  `#/${SCREENS[list]}${id === undefined ? "" : `/${encodeURIComponent(id)}`}`;

/** Lists what uses an entry, with a link to each user that has an editor. @param {User[]} users */
export function userLinks(users) {
  const links = users.slice(0, SHOWN_USERS).map(({ list, id, title, file }) => {
    const link =
      list && SCREENS[list] && id !== null && h("a", { href: addressOf(list, id) }, title);
    return h("li", {}, link || title, !link && file && h("small", {}, file));
  });
  const more =
    users.length > links.length && hint(`and ${counted(users.length - links.length, "more user")}`);
  return h("div", {}, h("ul", { class: "users" }, links), more);
}
