// A map as it is now, and what the chosen NPC is doing.

/** @import { Live, LiveNpc, MapGrid } from "../api" */
/** @import { View } from "./main.js" */
import { api, known, mapName } from "./api.js";
import { board } from "./board.js";
import { bar, button, card, counted, fill, h, hint, whole } from "./dom.js";

const LOOK_EVERY_MS = 200;

const LEGEND = [
  ["player", "Player"],
  ["fighter", "NPC"],
  ["fighting", "In a fight"],
  ["peaceful", "Peaceful"],
  ["item", "Item"],
  ["warp", "Warp"],
];

/** @param {LiveNpc} npc */
function facts({ hp, max_hp, tile, target, decision, opponents, route }) {
  const foes = opponents?.map(({ name, damage }) => `${name} (${whole(damage)})`).join(", ");
  const pairs = [
    ["HP", h("span", {}, `${whole(hp)} of ${whole(max_hp)}`, bar(hp / max_hp))],
    ["Tile", tile.join(", ")],
    ["Target", target ?? "none"],
    ["Last act", decision.intent],
    [
      "Because",
      h("span", {}, decision.reason, " ", h("span", { class: "tag" }, `rule ${decision.rule}`)),
    ],
    [
      "Route",
      route?.length ? `${counted(route.length, "step")}, to ${route.at(-1)?.join(", ")}` : "none",
    ],
    ["Opponents", foes || "none"],
  ];
  return pairs.flatMap(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);
}

/** @param {number} map */
const crowdOn = (map) => known.status.online.filter((player) => player.map === map).length;

/** Returns the map with the most players, or the start map if nobody is online. */
function busiestMap() {
  const crowds = [...Map.groupBy(known.status.online, (player) => player.map)];
  return crowds.sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? known.world.start_map;
}

/** @returns {View} */
export function mapView() {
  /** @type {MapGrid | undefined} */
  let terrain;
  /** @type {number | string | undefined} */
  let wanted;
  let chosen = 0;
  /** The view follows the crowd until a map is chosen. */
  let followsCrowd = false;
  /** @param {number} index */
  const choose = (index) => {
    chosen = index;
  };
  const canvas = board(choose);
  /** @type {HTMLSelectElement} */
  const select = h("select", {
    "aria-label": "Map",
    onchange: () => location.assign(`#/map/${select.value}`),
  });
  const [state, list] = [h("span", { class: "hint" }), h("div", { class: "roll" })];
  const [title, details, link] = [h("h3"), h("dl"), h("a")];
  /**
   * The buttons are kept between updates, so that the keyboard's focus stays.
   * @type {Map<number, HTMLButtonElement>}
   */
  const buttons = new Map();

  /** @param {LiveNpc[]} npcs */
  function showList(npcs) {
    for (const npc of npcs) {
      const element = buttons.get(npc.index) ?? button("", () => choose(npc.index));
      const label = `${npc.name} ${npc.index}${npc.target ? ` → ${npc.target}` : ""}`;
      element.ariaPressed = String(npc.index === chosen);
      if (element.textContent !== label) {
        fill(element, label);
      }
      if (!element.isConnected) {
        const [, next] =
          [...buttons]
            .filter(([index, other]) => index > npc.index && other.isConnected)
            .sort((a, b) => a[0] - b[0])[0] ?? [];
        list.insertBefore(element, next ?? null);
      }
      buttons.set(npc.index, element);
    }
    for (const [index, element] of buttons) {
      if (!npcs.some((npc) => npc.index === index)) {
        element.remove();
      }
    }
  }

  /** @param {MapGrid} shown @param {Live} live */
  function show(shown, live) {
    canvas.show(shown, live, chosen);
    showList(live.npcs);
    const awake = `${counted(live.players.length, "player")}, ${counted(live.npcs.length, "NPC")}`;
    fill(state, live.asleep ? "Asleep: NPCs appear and move only while a player is here" : awake);
    const npc = live.npcs.find(({ index }) => index === chosen);
    if (npc || !chosen) {
      fill(title, npc ? `${npc.name} ${npc.index}` : "No NPC chosen");
    }
    fill(
      details,
      npc
        ? facts(npc)
        : hint(chosen ? "It is dead." : "Click one to see what it is doing, and why."),
    );
    [link.hidden, link.href, link.textContent] = [!npc, `#/npcs/${npc?.id}`, "Edit this NPC"];
  }

  async function look() {
    const asked = terrain;
    if (asked && !document.hidden) {
      /** @param {Live} live */
      const answered = (live) => asked === terrain && show(asked, live);
      await api(`maps/${asked.id}/live?npc=${chosen}`).then(answered, (error) =>
        fill(state, error.message),
      );
    }
    setTimeout(() => element.isConnected && look(), LOOK_EVERY_MS);
  }

  function labelMaps() {
    const crowds = Map.groupBy(known.status.online, (player) => player.map);
    for (const option of select.options) {
      const id = Number(option.value);
      const crowd = crowds.get(id)?.length;
      const label = mapName(id) + (crowd ? ` · ${crowd} online` : "");
      if (option.textContent !== label) {
        fill(option, label);
      }
    }
  }

  /** @param {number | string} id */
  async function load(id) {
    wanted = id;
    const options = [...known.world.maps.map((map) => map.id), 0].map((value) =>
      h("option", { value, selected: `${value}` === `${id}` }),
    );
    fill(select, options);
    labelMaps();
    const loaded = await api(`maps/${encodeURIComponent(id)}`);
    // Another map may have been asked for meanwhile.
    if (wanted === id) {
      terrain = loaded;
    }
  }

  function tick() {
    // An open list of maps must not change under the pointer.
    if (document.activeElement === select) {
      return;
    }
    labelMaps();
    // The margin keeps the view from flipping between two maps that are about as busy.
    if (followsCrowd && !chosen && crowdOn(busiestMap()) > 2 * crowdOn(Number(wanted))) {
      load(busiestMap());
    }
  }

  const legend = LEGEND.map(([kind, label]) => h("span", { class: `key ${kind}` }, label));
  const element = h(
    "div",
    { class: "live" },
    h(
      "section",
      { class: "list" },
      h("div", { class: "toolbar" }, select, state),
      canvas.element,
      h("div", { class: "toolbar" }, legend),
    ),
    h(
      "aside",
      { class: "scroll stack" },
      h("section", { class: "card chosen-npc" }, title, details, link),
      card("NPCs here", list),
    ),
  );
  look();
  return {
    element,
    open(subject) {
      choose(0);
      followsCrowd = !subject;
      return load(subject || busiestMap());
    },
    tick,
    refresh: () => load(terrain?.id ?? known.world.start_map),
  };
}
