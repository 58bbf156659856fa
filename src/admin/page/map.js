// A map as it is now, with its NPCs or its spawns beside it, and its warps.

/** @import { Live, MapGrid, MapWarp } from "../api" */
/** @import { View } from "./main.js" */
/** @import { Tile } from "./viewport.js" */
import { known, latest, mapName, sleep } from "./api.js";
import { board } from "./board.js";
import { button, card, counted, fill, h, redrawn } from "./dom.js";
import { npcPanel } from "./map-npcs.js";
import { spawnPanel } from "./map-spawns.js";

const LOOK_EVERY_MS = 200;
/** After a failure, or while an answer is missing, the next look waits this long. */
const RETRY_MS = 1000;

const LABEL =
  "The map. Arrow keys move over its tiles, Enter chooses one, and plus and minus zoom. The lists beside it have the same NPCs, spawns and warps.";

const LEGEND = [
  ["player", "Player"],
  ["fighter", "NPC"],
  ["fighting", "In a fight"],
  ["peaceful", "Peaceful"],
  ["item", "Item"],
  ["warp", "Warp"],
  ["spawn", "Spawn"],
];

/** @type {Record<string, string | undefined>} */
const TILE_WORDS = { "#": "solid", ":": "NPC boundary" };

/** The side panel stays as it was chosen, from map to map and from visit to visit. */
let showsSpawns = false;

/** @param {number} map */
const crowdOn = (map) => known.status.online.filter((player) => player.map === map).length;

/** Returns the map with the most players, or the start map if nobody is online. */
function busiestMap() {
  const crowds = [...Map.groupBy(known.status.online, (player) => player.map)];
  return crowds.sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? known.world.start_map;
}

/** @param {MapWarp} warp */
const addressOf = ({ to_map, to }) => `#/map/${to_map}@${to}`;

/** @param {MapWarp} warp */
function warpInWords({ to_map, level, door }) {
  const terms = [level > 0 && `level ${level}`, door > 1 ? `key ${door}` : door > 0 && "a door"];
  return [mapName(to_map), ...terms].filter(Boolean).join(", ");
}

/** Lists the warps, with one link for all that lead to a map on the same terms. @param {MapWarp[]} warps */
function warpLinks(warps) {
  return [...Map.groupBy(warps, warpInWords)].flatMap(([words, [first, ...others]]) => {
    const from = `at ${first?.at.join(", ")}${others.length > 0 ? ` and ${others.length} more` : ""}`;
    return first
      ? h("li", {}, h("a", { href: addressOf(first) }, words), h("small", {}, from))
      : [];
  });
}

/** @returns {View} */
export function mapView() {
  /** @type {MapGrid | undefined} */
  let terrain;
  /** @type {Live | undefined} */
  let live;
  /** The tile on which a warp that has been followed lands. @type {Tile | undefined} */
  let landing;
  let [wanted, isOutdated] = ["", false];
  /** The view follows the crowd until a map is chosen, or something on it. */
  let followsCrowd = false;

  /** @param {Tile} tile */
  const warpAt = (tile) => terrain?.warps.find((warp) => `${warp.at}` === `${tile}`);

  /** @param {Tile} tile @param {Tile} point */
  function pick(tile, point) {
    followsCrowd = false;
    const warp = warpAt(tile);
    const isTaken = showsSpawns ? spawns.pick(tile) : canvas.npcNear(point, 0.71) > 0;
    if (warp && !isTaken) {
      location.assign(addressOf(warp));
    } else if (!showsSpawns) {
      npcs.choose(canvas.npcNear(point, 1.5));
      draw();
    }
  }

  /** @param {Tile} tile */
  function hover(tile) {
    const warp = warpAt(tile);
    /** @param {{ name: string }[]} things */
    const names = (things = []) => things.map(({ name }) => name);
    const bodies = [...(live?.players ?? []), ...(live?.npcs ?? [])];
    const parts = [
      `Tile ${tile.join(", ")}`,
      TILE_WORDS[terrain?.rows[tile[1]]?.[tile[0]] ?? ""],
      warp && `warp to ${warpInWords(warp)}`,
      ...names(terrain?.spawns.filter(({ at }) => `${at}` === `${tile}`)).map(
        (it) => `${it} spawn`,
      ),
      ...names(bodies.filter((body) => `${body.tile}` === `${tile}`)),
    ];
    fill(place, parts.filter(Boolean).join(" · "));
  }

  const canvas = board(LABEL, {
    pick,
    hover,
    grab: (tile) => (showsSpawns ? spawns.grab(tile) : undefined),
  });
  const npcs = npcPanel((npc) => {
    followsCrowd = false;
    canvas.reveal(npc.tile);
  });
  const spawns = spawnPanel({ ...canvas, draw, readAgain: () => readMap(pathOfMap()) });
  /** @type {HTMLSelectElement} */
  const select = h("select", {
    "aria-label": "Map",
    onchange: () => location.assign(`#/map/${select.value}`),
  });
  const [state, place] = [
    h("span", { class: "hint" }),
    h("span", { class: "place", role: "status" }),
  ];
  const [side, warps] = [h("aside", { class: "scroll stack" }), h("ul", { class: "warps" })];
  const showWarps = redrawn(warps, warpLinks);
  const tabs = [false, true].map((isSpawns) =>
    button(isSpawns ? "Spawns" : "Watch", () => showPanel(isSpawns)),
  );

  /** @param {boolean} isSpawns */
  function showPanel(isSpawns) {
    showsSpawns = isSpawns;
    for (const [index, tab] of tabs.entries()) {
      tab.ariaPressed = String(index === Number(isSpawns));
    }
    fill(side, isSpawns ? spawns.cards : npcs.cards, card("Warps", warps));
    return spawns.toggle(isSpawns);
  }

  function draw() {
    if (terrain) {
      const shown = showsSpawns ? { plan: spawns.plan() } : { chosen: npcs.chosen };
      canvas.show({ terrain, live, ...shown });
    }
  }

  const pathOfMap = () => `maps/${encodeURIComponent(wanted)}`;

  const readMap = latest((/** @type {MapGrid} */ grid) => {
    if (grid.id !== terrain?.id) {
      live = undefined;
      npcs.clear();
      fill(place);
    }
    [terrain, isOutdated] = [grid, false];
    npcs.forgetTheDead();
    spawns.show(grid);
    showWarps(grid.warps);
    draw();
    if (landing) {
      canvas.reveal(landing);
      hover(landing);
      canvas.focus();
      landing = undefined;
    }
  });

  const readLive = latest((/** @type {Live} */ answer) => {
    live = answer;
    npcs.show(live);
    const awake = `${counted(live.players.length, "player")}, ${counted(live.npcs.length, "NPC")}`;
    fill(state, live.asleep ? "Asleep: NPCs appear and move only while a player is here" : awake);
    draw();
  });

  /** After any failure the map is read again, since a server that is back may have changed it. */
  async function look() {
    try {
      await (isOutdated && readMap(pathOfMap()));
      await (isOutdated || readLive(`${pathOfMap()}/live?npc=${npcs.chosen}`));
    } catch (error) {
      isOutdated = true;
      fill(state, error instanceof Error && error.message);
      await sleep(RETRY_MS);
    }
  }

  async function keepLooking() {
    await sleep(LOOK_EVERY_MS);
    while (element.isConnected) {
      await Promise.race([document.hidden || look(), sleep(RETRY_MS)]);
      await sleep(LOOK_EVERY_MS);
    }
  }

  /** The options keep their places and the list its width, so it can change while it is open. */
  function listMaps() {
    const ids = [...known.world.maps.map((map) => map.id), 0];
    if (`${ids}` !== `${[...select.options].map((option) => option.value)}`) {
      fill(
        select,
        ids.map((value) => h("option", { value })),
      ).value = wanted;
    }
    const crowds = Map.groupBy(known.status.online, (player) => player.map);
    for (const option of select.options) {
      const crowd = crowds.get(Number(option.value))?.length;
      const label = mapName(Number(option.value)) + (crowd ? ` · ${crowd} online` : "");
      if (option.textContent !== label) {
        fill(option, label);
      }
    }
  }

  /** @param {number | string} id */
  function load(id) {
    [wanted, isOutdated] = [`${id}`, true];
    listMaps();
    select.value = wanted;
    readLive(null);
    return look();
  }

  function tick() {
    listMaps();
    const isBusy = showsSpawns || document.activeElement === select;
    // The margin keeps the view from flipping between two maps that are about as busy.
    if (followsCrowd && !isBusy && crowdOn(busiestMap()) > 2 * crowdOn(Number(wanted))) {
      load(busiestMap());
    }
  }

  const legend = LEGEND.map(([kind, label]) => h("span", { class: `key ${kind}` }, label));
  const element = h(
    "div",
    {
      class: "live",
      onkeydown: (/** @type {KeyboardEvent} */ it) => showsSpawns && spawns.press(it),
    },
    h(
      "section",
      { class: "list" },
      h("div", { class: "toolbar" }, select, h("div", { class: "spans" }, tabs), state),
      canvas.element,
      h("div", { class: "toolbar legend" }, place, legend),
    ),
    side,
  );
  showPanel(showsSpawns);
  keepLooking();
  return {
    element,
    open(subject) {
      const [, id = subject, x, y] = /^(\d+)@(\d+),(\d+)$/.exec(subject) ?? [];
      landing = x ? [Number(x), Number(y)] : undefined;
      followsCrowd = !subject;
      return load(id || busiestMap());
    },
    tick,
    refresh: () => load(wanted),
  };
}
