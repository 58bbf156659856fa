// Shows a map on a canvas, with everyone gliding between their tiles.

/** @import { Live, MapGrid } from "../api" */
/** @import { Plan } from "./paint.js" */
/** @import { Area, Hands, Tile } from "./viewport.js" */
import { button, h } from "./dom.js";
import { color, floorOf, Painter } from "./paint.js";
import { Viewport } from "./viewport.js";

/** @typedef {{ terrain: MapGrid, live?: Live, chosen?: number, plan?: Plan, area?: Area }} Scene */

/** Bodies glide a little faster than a player walks. */
const TILES_PER_MS = 1 / 300;
/** Those who are on the map are this pale behind the spawns that are being edited. */
const PALE = 0.3;

/** @param {Viewport} view */
function zoomButtons(view) {
  /** @param {string} sign @param {string} label @param {() => void} act */
  const control = (sign, label, act) =>
    button(sign, act, { "aria-label": label, title: label, "data-repeats": true });
  const fit = () => {
    view.isFitted = true;
  };
  return h(
    "div",
    { class: "zoom" },
    control("+", "Zoom in", () => view.zoom(1)),
    control("−", "Zoom out", () => view.zoom(-1)),
    control("Fit", "Show the whole map", fit),
  );
}

/**
 * @param {string} label
 * @param {Hands} [hands] Without them the board is only a picture.
 */
export function board(label, hands) {
  const role = hands ? "application" : "img";
  const canvas = h("canvas", { role, tabindex: hands && 0, "aria-label": label });
  // The canvas is added once it is drawn, since a click on a blank one could choose nothing.
  const element = h("div", { class: "board" });
  const view = new Viewport(element);
  /** @type {Map<string, Tile>} */
  let places = new Map();
  /** @type {Scene | undefined} */
  let scene;
  /** @type {{ terrain: MapGrid, wall: string, picture: OffscreenCanvas } | undefined} */
  let floor;
  let [drawn, drawnAt, isRunning] = ["", 0, false];
  if (hands) {
    view.listen(canvas, hands);
  }

  /**
   * Moves everyone towards their tiles, and returns whether anyone moved.
   * @param {Live | undefined} live
   * @param {number} reach The distance that anyone may have moved since the last frame.
   */
  function glide(live, reach) {
    let hasMoved = false;
    /** @param {string} key @param {Tile} goal @returns {[string, Tile]} */
    const step = (key, goal) => {
      const [x, y] = places.get(key) ?? goal;
      const gap = Math.hypot(goal[0] - x, goal[1] - y);
      const share = reach / gap;
      hasMoved ||= gap > 0;
      const isThere = gap <= reach || gap > 3;
      return [key, isThere ? goal : [x + (goal[0] - x) * share, y + (goal[1] - y) * share]];
    };
    const players = live?.players.map(({ name, tile }) => step(`p${name}`, tile)) ?? [];
    const npcs = live?.npcs.map(({ index, tile }) => step(`n${index}`, tile)) ?? [];
    places = new Map([...players, ...npcs]);
    return hasMoved;
  }

  /** @param {Scene} scene @param {Tile} origin @param {boolean} hasCursor */
  function draw({ terrain, live, chosen = 0, plan }, origin, hasCursor) {
    const wall = color("--wall");
    if (floor?.terrain !== terrain || floor.wall !== wall) {
      floor = { terrain, wall, picture: floorOf(terrain) };
    }
    const width = Math.round(element.clientWidth * devicePixelRatio);
    const height = Math.round(element.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) {
      [canvas.width, canvas.height] = [width, height];
    }
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(...origin);
    const paint = new Painter(pen, view.size);
    paint.floor(floor.picture);
    pen.globalAlpha = plan ? PALE : 1;
    if (live) {
      paint.live(live, places, chosen);
    }
    pen.globalAlpha = 1;
    if (plan) {
      paint.plan(plan);
    }
    if (view.cursor && hasCursor) {
      paint.line(view.grabbed ? [view.grabbed, view.cursor] : [], "--text", [4, 4]);
      paint.outline(view.cursor, "--text");
    }
    // The tests, and other tools, find a tile on the screen by these.
    Object.assign(canvas.dataset, { map: terrain.id, origin, tilePx: view.size });
    if (!canvas.isConnected) {
      element.append(canvas, hands ? zoomButtons(view) : "");
    }
  }

  /** Draws only if something has changed, so that a quiet map costs nothing. @param {number} now */
  function frame(now) {
    if (scene) {
      const [origin, hasMoved] = [view.settle(), glide(scene.live, (now - drawnAt) * TILES_PER_MS)];
      const hasCursor = canvas.matches(":hover, :focus");
      const { clientWidth, clientHeight } = element;
      const look = [origin, view.size, view.cursor, view.grabbed, hasCursor, color("--wall")];
      const state = JSON.stringify([look, clientWidth, clientHeight, devicePixelRatio]);
      if (hasMoved || state !== drawn) {
        drawn = state;
        draw(scene, origin, hasCursor);
      }
    }
    [drawnAt, isRunning] = [now, element.isConnected];
    if (isRunning) {
      requestAnimationFrame(frame);
    }
  }

  return {
    element,
    /** @param {Scene} next */
    show(next) {
      const { id, width, height } = next.terrain;
      if (id !== scene?.terrain.id) {
        [view.isFitted, view.cursor, places] = [true, undefined, new Map()];
      }
      view.setArea(next.area ?? { x: 0, y: 0, width, height });
      [scene, drawn] = [next, ""];
      if (!isRunning) {
        isRunning = true;
        requestAnimationFrame(frame);
      }
    },
    /** @param {Tile} tile */
    reveal: (tile) => view.reveal(tile),
    focus: () => canvas.focus(),
    /** Returns the index of the NPC nearest to a point, or 0. @param {Tile} point @param {number} reach */
    npcNear([pointX, pointY], reach) {
      const gaps = (scene?.live?.npcs ?? []).map(({ index, tile }) => {
        const [x, y] = places.get(`n${index}`) ?? tile;
        return { index, gap: Math.hypot(x + 0.5 - pointX, y + 0.5 - pointY) };
      });
      return gaps.filter(({ gap }) => gap < reach).sort((a, b) => a.gap - b.gap)[0]?.index ?? 0;
    },
  };
}
