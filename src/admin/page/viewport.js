// The part of a map that is in view, and the pointer and the keys that pan and zoom it.

/** @typedef {[number, number]} Tile */
/** @typedef {{ x: number, y: number, width: number, height: number }} Area */

/**
 * What a screen does with the tiles that the admin points at.
 * @typedef {object} Hands
 * @property {(tile: Tile, point: Tile) => void} pick A click or Enter. `point` has fractions.
 * @property {(tile: Tile) => void} hover
 * @property {(tile: Tile) => ((to: Tile) => void) | undefined} grab Returns what a drag from this
 *   tile does, if it should not pan.
 */

const [MOST_FITTED_PX, MOST_TILE_PX] = [40, 96];
const MARGIN_PX = 12;
const DRAG_PX = 5;
const ZOOM_STEP = 1.4;
/** With Shift, an arrow key moves this many tiles. */
const LEAP = 8;

/** @type {Record<string, Tile | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Viewport {
  /** The side of a tile, in pixels. */
  size = 1;
  /** The point of the map that is in the middle of the view. @type {Tile} */
  middle = [0, 0];
  /** The tile that the pointer or the keyboard is on. @type {Tile | undefined} */
  cursor;
  /** The tile from which something is being dragged. @type {Tile | undefined} */
  grabbed;
  /** The view keeps fitting its area as the window changes, until it is panned or zoomed. */
  isFitted = true;
  /** @type {Area} */
  #area = { x: 0, y: 0, width: 1, height: 1 };

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /** @param {Area} area */
  setArea(area) {
    this.#area = area;
  }

  get #fittingSize() {
    const [{ clientWidth, clientHeight }, { width, height }] = [this.element, this.#area];
    const room = Math.min(
      (clientWidth - 2 * MARGIN_PX) / width,
      (clientHeight - 2 * MARGIN_PX) / height,
    );
    return clamp(room < 8 ? room : Math.floor(room), 0.5, MOST_FITTED_PX);
  }

  /** Fits the view or keeps it on the map, and returns the place of tile (0, 0) in pixels. */
  settle() {
    const { x, y, width, height } = this.#area;
    if (this.isFitted) {
      [this.size, this.middle] = [this.#fittingSize, [x + width / 2, y + height / 2]];
    }
    this.middle = [clamp(this.middle[0], x, x + width), clamp(this.middle[1], y, y + height)];
    return /** @type {Tile} */ ([
      Math.round(this.element.clientWidth / 2 - this.middle[0] * this.size),
      Math.round(this.element.clientHeight / 2 - this.middle[1] * this.size),
    ]);
  }

  /** @param {{ clientX: number, clientY: number }} event @returns {Tile} */
  #pointAt({ clientX, clientY }) {
    const [[left, top], box] = [this.settle(), this.element.getBoundingClientRect()];
    return [(clientX - box.left - left) / this.size, (clientY - box.top - top) / this.size];
  }

  /** @param {Tile} point @returns {Tile | undefined} */
  #tileOf([x, y]) {
    const isOn = x >= 0 && y >= 0 && x < this.#area.width && y < this.#area.height;
    return isOn ? [Math.floor(x), Math.floor(y)] : undefined;
  }

  /** @param {number} steps A negative number zooms out. @param {Tile} around It stays in place. */
  zoom(steps, around = this.middle) {
    this.settle();
    const size = clamp(this.size * ZOOM_STEP ** steps, this.#fittingSize, MOST_TILE_PX);
    const kept = this.size / size;
    const [[x, y], [middleX, middleY]] = [around, this.middle];
    this.middle = [x + (middleX - x) * kept, y + (middleY - y) * kept];
    [this.size, this.isFitted] = [size, size === this.#fittingSize];
  }

  /** Puts the cursor on a tile, and pans if that is out of view. @param {Tile} tile */
  reveal(tile) {
    this.settle();
    const sides = [this.element.clientWidth, this.element.clientHeight];
    /** @param {0 | 1} axis */
    const follow = (axis) => {
      const reach = Math.max(0, (sides[axis] ?? 0) / 2 / this.size - 2);
      return clamp(this.middle[axis], tile[axis] + 0.5 - reach, tile[axis] + 0.5 + reach);
    };
    [this.cursor, this.middle] = [tile, [follow(0), follow(1)]];
  }

  /** @param {HTMLElement} surface @param {Hands} hands */
  listen(surface, hands) {
    this.#listenToPointers(surface, hands);
    const onwheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const pixels = event.deltaMode === event.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
      this.zoom(clamp(-pixels / 100, -1, 1), this.#pointAt(event));
    };
    surface.addEventListener("wheel", onwheel, { passive: false });
    surface.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey || event.altKey) && this.#press(event, hands)) {
        event.preventDefault();
      }
    });
  }

  /** Returns whether the key did anything. @param {KeyboardEvent} event @param {Hands} hands */
  #press({ key, shiftKey }, hands) {
    const [x, y] = this.cursor ?? this.#tileOf(this.middle) ?? [0, 0];
    const [arrow, steps] = [ARROWS[key], { "+": 1, "=": 1, "-": -1 }[key]];
    if (arrow) {
      const [tiles, { width, height }] = [shiftKey ? LEAP : 1, this.#area];
      /** @type {Tile} */
      const to = [
        clamp(x + arrow[0] * tiles, 0, width - 1),
        clamp(y + arrow[1] * tiles, 0, height - 1),
      ];
      this.reveal(to);
      hands.hover(to);
    } else if (steps) {
      this.zoom(steps, [x + 0.5, y + 0.5]);
    } else if (key === "0") {
      this.isFitted = true;
    } else if (key === "Enter") {
      this.cursor = [x, y];
      hands.pick([x, y], [x + 0.5, y + 0.5]);
    } else {
      return false;
    }
    return true;
  }

  /** @param {HTMLElement} surface @param {Hands} hands */
  #listenToPointers(surface, hands) {
    /** The last event of each pointer that is down. @type {Map<number, PointerEvent>} */
    const held = new Map();
    /** @type {((to: Tile) => void) | undefined} */
    let drop;
    let hasDragged = false;
    /** @param {PointerEvent} a @param {PointerEvent} b */
    const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

    surface.addEventListener("pointerdown", (event) => {
      if (event.button === 0) {
        const tile = this.#tileOf(this.#pointAt(event));
        held.set(event.pointerId, event);
        [hasDragged, drop] = [
          held.size > 1,
          tile && held.size === 1 ? hands.grab(tile) : undefined,
        ];
        this.grabbed = drop && tile;
        surface.setPointerCapture(event.pointerId);
      }
    });
    surface.addEventListener("pointermove", (event) => {
      const last = held.get(event.pointerId);
      const other = [...held.values()].find((it) => it !== last);
      hasDragged ||= last !== undefined && gap(last, event) > DRAG_PX;
      if (last && other) {
        const spread = Math.max(1, gap(event, other)) / Math.max(1, gap(last, other));
        this.zoom(Math.log(spread) / Math.log(ZOOM_STEP), this.#pointAt(other));
      } else if (last && hasDragged && !drop) {
        const [[x, y], [fromX, fromY]] = [this.#pointAt(event), this.#pointAt(last)];
        this.middle = [this.middle[0] + fromX - x, this.middle[1] + fromY - y];
        this.isFitted = false;
      }
      if (last && hasDragged) {
        held.set(event.pointerId, event);
      }
      const tile = this.#tileOf(this.#pointAt(event));
      if (tile && `${tile}` !== `${this.cursor}`) {
        this.cursor = tile;
        hands.hover(tile);
      }
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      surface.addEventListener(type, (event) => {
        const tile = type === "pointerup" && hasDragged && this.#tileOf(this.#pointAt(event));
        if (tile && `${tile}` !== `${this.grabbed}`) {
          drop?.(tile);
        }
        held.delete(event.pointerId);
        drop = this.grabbed = undefined;
      });
    }
    surface.addEventListener("click", (event) => {
      const point = this.#pointAt(event);
      const tile = !hasDragged && this.#tileOf(point);
      if (tile) {
        this.cursor = tile;
        hands.pick(tile, point);
      }
    });
  }
}
