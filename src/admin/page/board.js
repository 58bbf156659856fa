// Draws a map on a canvas, with everyone gliding between their tiles.

/** @import { Live, LiveNpc, LivePlayer, MapGrid } from "../api" */
import { h } from "./dom.js";

/** @typedef {[number, number]} Tile */
/** @typedef {LivePlayer | LiveNpc} Body */

const [LEAST_TILE_PX, MOST_TILE_PX] = [8, 40];

/** In a larger crowd the names would hide the map. */
const MOST_NAMES = 40;

/** Bodies glide a little faster than a player walks. */
const TILES_PER_MS = 1 / 300;

/** @type {Record<string, string | undefined>} */
const TILE_COLORS = { "#": "--wall", ":": "--boundary", ">": "--warp" };

/** @param {(index: number) => void} choose It is called with the index of a clicked NPC. */
export function board(choose) {
  const canvas = h("canvas", {
    role: "img",
    "aria-label": "The map. The list beside it has the same NPCs.",
    onclick,
  });
  // The canvas is added once it is drawn, since a click on a blank one could choose nothing.
  const element = h("div", { class: "board" });
  const floor = h("canvas");
  /** @type {Map<string, Tile>} */
  let places = new Map();
  /** @type {{ terrain: MapGrid, live: Live, chosen: number } | undefined} */
  let scene;
  /** @type {MapGrid | undefined} */
  let floored;
  let [size, drawnAt] = [0, 0];

  const styles = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const color = (name) => styles.getPropertyValue(name);

  /** @param {MouseEvent} event */
  function onclick({ offsetX, offsetY }) {
    const gaps = (scene?.live.npcs ?? []).map(({ index, tile }) => {
      const [x, y] = places.get(`n${index}`) ?? tile;
      return { index, gap: Math.hypot(x + 0.5 - offsetX / size, y + 0.5 - offsetY / size) };
    });
    const [nearest] = gaps.filter(({ gap }) => gap < 1.5).sort((a, b) => a.gap - b.gap);
    choose(nearest?.index ?? 0);
  }

  /** @param {MapGrid} terrain */
  function drawFloor({ width, height, rows }) {
    const pixels = size * devicePixelRatio;
    for (const surface of [canvas, floor]) {
      [surface.width, surface.height] = [width * pixels, height * pixels];
    }
    canvas.style.width = `${width * size}px`;
    const pen = /** @type {CanvasRenderingContext2D} */ (floor.getContext("2d"));
    pen.scale(pixels, pixels);
    const colors = new Map(
      [..."#:>."].map((symbol) => [symbol, color(TILE_COLORS[symbol] ?? "--floor")]),
    );
    for (const [y, row] of rows.entries()) {
      for (const [x, symbol] of [...row].entries()) {
        const side = symbol === "#" ? 1.03 : 1 - 1 / size;
        pen.fillStyle = colors.get(symbol) ?? "";
        pen.fillRect(x, y, side, side);
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Tile[]} points
   * @param {string} stroke
   * @param {number[]} dashes
   */
  function drawLine(pen, points, stroke, dashes) {
    pen.beginPath();
    for (const [x, y] of points) {
      pen.lineTo((x + 0.5) * size, (y + 0.5) * size);
    }
    pen.setLineDash(dashes);
    [pen.strokeStyle, pen.lineWidth] = [color(stroke), 2];
    pen.stroke();
    pen.setLineDash([]);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Body} body
   * @param {Tile} tile
   * @param {string} paint
   */
  function drawBody(pen, { name, hp, max_hp }, [x, y], paint, isChosen = false) {
    const [left, top] = [x * size, y * size];
    pen.beginPath();
    pen.roundRect(
      left + size * 0.08,
      top + size * 0.08,
      size * 0.8,
      size * 0.8,
      paint === "--player" ? size : size / 5,
    );
    pen.fillStyle = color(paint);
    pen.fill();
    if (isChosen) {
      [pen.strokeStyle, pen.lineWidth] = [color("--text"), 2.5];
      pen.stroke();
    }
    if (hp < max_hp) {
      pen.fillStyle = color("--accent");
      pen.fillRect(left, top - 3, (size * hp) / max_hp, 3);
    }
    if (size >= 16) {
      pen.fillStyle = color("--card");
      pen.fillText(name.charAt(0).toUpperCase(), left + size * 0.48, top + size * 0.52);
    }
  }

  /**
   * @param {Live} live
   * @param {number} reach The distance that anyone may have moved since the last frame.
   */
  function glide(live, reach) {
    /** @param {string} key @param {Tile} goal @returns {[string, Tile]} */
    const step = (key, goal) => {
      const [x, y] = places.get(key) ?? goal;
      const gap = Math.hypot(goal[0] - x, goal[1] - y);
      const share = gap <= reach || gap > 3 ? 1 : reach / gap;
      return [key, [x + (goal[0] - x) * share, y + (goal[1] - y) * share]];
    };
    const players = live.players.map(({ name, tile }) => step(`p${name}`, tile));
    places = new Map([...players, ...live.npcs.map(({ index, tile }) => step(`n${index}`, tile))]);
  }

  /** @param {CanvasRenderingContext2D} pen @param {Live} live @param {number} chosen */
  function drawLive(pen, live, chosen) {
    pen.fillStyle = color("--gold");
    for (const { tile } of live.ground) {
      pen.fillRect((tile[0] + 0.33) * size, (tile[1] + 0.33) * size, size / 3, size / 3);
    }
    const npc = live.npcs.find(({ index }) => index === chosen);
    const [from, to] = [places.get(`n${chosen}`), places.get(`p${npc?.target}`)];
    if (from) {
      drawLine(pen, [from, ...(npc?.route ?? [])], "--accent", []);
      drawLine(pen, npc?.target && to ? [from, to] : [], "--bad", [4, 4]);
    }
    pen.save();
    [pen.font, pen.fillStyle] = ["11px system-ui", color("--player")];
    [pen.strokeStyle, pen.lineWidth, pen.lineJoin] = [color("--floor"), 3, "round"];
    for (const { name, tile } of live.players.length <= MOST_NAMES ? live.players : []) {
      const [x, y] = places.get(`p${name}`) ?? tile;
      pen.strokeText(name, (x + 0.5) * size, (y + 1) * size + 5);
      pen.fillText(name, (x + 0.5) * size, (y + 1) * size + 5);
    }
    pen.restore();
    for (const other of live.npcs) {
      const idleColour = other.fights ? "--fighter" : "--muted";
      drawBody(
        pen,
        other,
        places.get(`n${other.index}`) ?? other.tile,
        other.target ? "--bad" : idleColour,
        other === npc,
      );
    }
    for (const player of live.players) {
      drawBody(pen, player, places.get(`p${player.name}`) ?? player.tile, "--player");
    }
  }

  /** @param {number} now */
  function frame(now) {
    const pen = canvas.getContext("2d");
    if (scene && pen) {
      const { terrain, live, chosen } = scene;
      const room = Math.min(
        (element.offsetWidth - 24) / terrain.width,
        (element.offsetHeight - 24) / terrain.height,
      );
      const fitting = Math.max(LEAST_TILE_PX, Math.min(MOST_TILE_PX, Math.floor(room)));
      if (fitting !== size || terrain !== floored) {
        [size, floored] = [fitting, terrain];
        drawFloor(terrain);
      }
      if (!canvas.isConnected) {
        element.append(canvas);
      }
      pen.reset();
      pen.drawImage(floor, 0, 0);
      pen.scale(devicePixelRatio, devicePixelRatio);
      [pen.font, pen.textAlign, pen.textBaseline] = [
        `600 ${size / 2}px system-ui`,
        "center",
        "middle",
      ];
      glide(live, (now - drawnAt) * TILES_PER_MS);
      drawLive(pen, live, chosen);
    }
    drawnAt = now;
    if (element.isConnected) {
      requestAnimationFrame(frame);
    }
  }
  requestAnimationFrame(frame);

  return {
    element,
    /** @param {MapGrid} terrain @param {Live} live @param {number} chosen */
    show(terrain, live, chosen) {
      scene = { terrain, live, chosen };
    },
  };
}
