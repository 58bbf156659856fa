// Paints a map's tiles, its spawns and those who are on it.

/** @import { Live, LiveNpc, LivePlayer, MapGrid } from "../api" */
/** @import { Tile } from "./viewport.js" */

/**
 * The spawns as they are being edited.
 * @typedef {object} Plan
 * @property {{ at: Tile, name: string, patrol: Tile[], isChosen: boolean }[]} spawns
 * @property {Tile} [waypoint] The waypoint that has been picked up.
 */

/** In a larger crowd the names would hide the map. */
const MOST_NAMES = 40;
/** Smaller tiles have no lines between them, and a body on one is still this large. */
const SMALL_PX = 7;
const LETTERED_PX = 16;

/** @type {Record<string, string | undefined>} */
const TILE_COLORS = { "#": "--wall", ":": "--boundary", ">": "--warp" };

const styles = getComputedStyle(document.documentElement);
/** @param {string} name */
export const color = (name) => styles.getPropertyValue(name);

/** Returns a picture with a pixel for each tile, to be drawn at any size. @param {MapGrid} terrain */
export function floorOf({ width, height, rows }) {
  const floor = new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (floor.getContext("2d"));
  const colors = new Map([..."#:>."].map((it) => [it, color(TILE_COLORS[it] ?? "--floor")]));
  for (const [y, row] of rows.entries()) {
    for (const run of row.matchAll(/(.)\1*/g)) {
      pen.fillStyle = colors.get(run[1] ?? "") ?? "";
      pen.fillRect(run.index, y, run[0].length, 1);
    }
  }
  return floor;
}

export class Painter {
  /** @param {CanvasRenderingContext2D} pen It has tile (0, 0) at its origin. @param {number} size */
  constructor(pen, size) {
    this.pen = pen;
    this.size = size;
    [pen.font, pen.textAlign, pen.textBaseline] = [
      `600 ${size / 2}px system-ui`,
      "center",
      "middle",
    ];
  }

  /** @param {OffscreenCanvas} floor */
  floor(floor) {
    const { pen, size } = this;
    const [width, height] = [floor.width * size, floor.height * size];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(floor, 0, 0, width, height);
    pen.fillStyle = color("--grid");
    for (let line = 0; size >= SMALL_PX && line <= Math.max(floor.width, floor.height); line++) {
      const at = Math.round(line * size);
      pen.fillRect(at, 0, line <= floor.width ? 1 : 0, height);
      pen.fillRect(0, at, width, line <= floor.height ? 1 : 0);
    }
  }

  /** @param {Tile[]} points @param {string} stroke @param {number[]} dashes */
  line(points, stroke, dashes = []) {
    const { pen, size } = this;
    pen.beginPath();
    for (const [x, y] of points) {
      pen.lineTo((x + 0.5) * size, (y + 0.5) * size);
    }
    pen.setLineDash(dashes);
    [pen.strokeStyle, pen.lineWidth] = [color(stroke), 2];
    pen.stroke();
    pen.setLineDash([]);
  }

  /** @param {Tile} tile @param {string} stroke */
  outline([x, y], stroke) {
    const { pen, size } = this;
    [pen.strokeStyle, pen.lineWidth] = [color(stroke), 2];
    pen.strokeRect(x * size, y * size, size + 1, size + 1);
  }

  /**
   * @param {Tile} tile
   * @param {{ paint: string, text: string, share?: number, isRound?: boolean, isChosen?: boolean }} look
   */
  token([x, y], { paint, text, share = 0.8, isRound, isChosen }) {
    const { pen, size } = this;
    const [side, left, top] = [
      Math.max(SMALL_PX, size * share),
      (x + 0.5) * size,
      (y + 0.5) * size,
    ];
    pen.beginPath();
    pen.roundRect(left - side / 2, top - side / 2, side, side, isRound ? side : side / 4);
    pen.fillStyle = color(paint);
    pen.fill();
    if (isChosen) {
      [pen.strokeStyle, pen.lineWidth] = [color("--text"), 2.5];
      pen.stroke();
    }
    if (size >= LETTERED_PX) {
      pen.fillStyle = color("--card");
      pen.fillText(text, left, top + size * 0.03, side);
    }
  }

  /** @param {LivePlayer | LiveNpc} body @param {Tile} tile @param {string} paint */
  body({ name, hp, max_hp }, tile, paint, isChosen = false) {
    const { pen, size } = this;
    const text = name.charAt(0).toUpperCase();
    this.token(tile, { paint, text, isRound: paint === "--player", isChosen });
    if (hp < max_hp) {
      pen.fillStyle = color("--accent");
      pen.fillRect(tile[0] * size, tile[1] * size - 3, (size * hp) / max_hp, 3);
    }
  }

  /** @param {[string, Tile][]} names @param {string} paint */
  names(names, paint) {
    const { pen, size } = this;
    pen.save();
    [pen.font, pen.fillStyle] = ["11px system-ui", color(paint)];
    [pen.strokeStyle, pen.lineWidth, pen.lineJoin] = [color("--floor"), 3, "round"];
    for (const [name, [x, y]] of names.length <= MOST_NAMES ? names : []) {
      pen.strokeText(name, (x + 0.5) * size, (y + 1) * size + 7);
      pen.fillText(name, (x + 0.5) * size, (y + 1) * size + 7);
    }
    pen.restore();
  }

  /** @param {Live} live @param {Map<string, Tile>} places @param {number} chosen */
  live(live, places, chosen) {
    const { pen, size } = this;
    pen.fillStyle = color("--gold");
    for (const { tile } of live.ground) {
      pen.fillRect((tile[0] + 0.33) * size, (tile[1] + 0.33) * size, size / 3, size / 3);
    }
    const npc = live.npcs.find(({ index }) => index === chosen);
    const [from, to] = [places.get(`n${chosen}`), places.get(`p${npc?.target}`)];
    if (from) {
      this.line([from, ...(npc?.route ?? [])], "--accent");
      this.line(npc?.target && to ? [from, to] : [], "--bad", [4, 4]);
    }
    /** @param {LivePlayer} player */
    const placeOf = ({ name, tile }) => places.get(`p${name}`) ?? tile;
    this.names(
      live.players.map((player) => [player.name, placeOf(player)]),
      "--player",
    );
    for (const other of live.npcs) {
      const idleColor = other.fights ? "--fighter" : "--muted";
      const tile = places.get(`n${other.index}`) ?? other.tile;
      this.body(other, tile, other.target ? "--bad" : idleColor, other === npc);
    }
    for (const player of live.players) {
      this.body(player, placeOf(player), "--player");
    }
  }

  /** @param {Plan} plan */
  plan({ spawns, waypoint }) {
    for (const { patrol, isChosen } of spawns) {
      this.line([...patrol, ...patrol.slice(0, 1)], "--accent", isChosen ? [] : [2, 5]);
    }
    const named = spawns.filter(({ isChosen }) => isChosen || this.size >= LETTERED_PX);
    this.names(
      named.map(({ name, at }) => [name, at]),
      "--accent",
    );
    // The chosen spawn comes last, since several may share a tile.
    for (const spawn of spawns.toSorted((a, b) => Number(a.isChosen) - Number(b.isChosen))) {
      const { at, name, patrol, isChosen } = spawn;
      this.token(at, { paint: "--accent", text: name.charAt(0).toUpperCase(), isChosen });
      for (const [index, tile] of (isChosen ? patrol : []).entries()) {
        const look = { paint: "--waypoint", text: `${index + 1}`, share: 0.66, isRound: true };
        this.token(tile, { ...look, isChosen: tile === waypoint });
      }
    }
  }
}
