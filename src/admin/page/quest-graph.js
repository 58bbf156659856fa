// Draws a quest's states as boxes from top to bottom, with an arrow for each way between two.

/** @import { QuestState } from "../api" */
import { hint, svg } from "./dom.js";

const [WIDTH, HEIGHT] = [148, 44];
const [GAP_X, GAP_Y] = [18, 52];
const MARGIN = 14;
/** An arrow that passes a row goes round the boxes, in a lane of this width. */
const LANE = 12;
const MOST_LANES = 12;
const MOST_CHARS = 22;

/** @type {Record<string, string | undefined>} */
const ENDINGS = { end: "end", reset: "restart", reset_daily: "daily end" };

/** @param {string} text */
const cut = (text) => (text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS - 1)}…` : text);

/**
 * Puts each state in the row of its fewest moves from the start. A state that nothing leads to
 * starts new rows below.
 * @param {QuestState[]} states
 */
function rowsOf(states) {
  /** @type {number[][]} */
  const rows = [];
  const placed = new Set();
  /** @param {number} state */
  const isNew = (state) => state >= 0 && !placed.has(state) && placed.add(state);
  for (const first of [states.findIndex((state) => state.is_start), ...states.keys()]) {
    for (let row = [first].filter(isNew); row.length > 0; ) {
      rows.push(row);
      row = row.flatMap((it) => states[it]?.moves.map(({ to }) => to ?? -1) ?? []).filter(isNew);
    }
  }
  return rows;
}

/** @typedef {{ x: number, y: number, row: number }} Spot */

/**
 * @param {Spot} from
 * @param {Spot} to
 * @param {string[]} conditions
 * @param {(to: Spot) => number} laneTo Returns the place of a lane beside all the boxes.
 */
function arrow(from, to, conditions, laneTo) {
  const [x, y, toX] = [from.x + WIDTH / 2, from.y + HEIGHT, to.x + WIDTH / 2];
  const title = svg("title", {}, conditions.join("\n"));
  if (to.row !== from.row + 1) {
    const [side, below, above] = [WIDTH / 2 - 14, y + 10, to.y - 12];
    const d = `M${x + side} ${y}V${below}H${laneTo(to)}V${above}H${toX + side}V${to.y}`;
    return { line: svg("path", { class: "way back", d }, title) };
  }
  const d = `M${x} ${y}C${x} ${y + 26} ${toX} ${y + 6} ${toX} ${to.y - 12}V${to.y}`;
  const more = conditions.length > 1 ? ` +${conditions.length - 1}` : "";
  const words = cut(conditions[0] ?? "") + more;
  return { line: svg("path", { class: "way", d }, title), words };
}

/** @param {QuestState} state @param {Spot} spot @param {(line: number) => void} goTo */
function box({ name, description, line, is_start, moves }, { x, y }, goTo) {
  const endings = [...new Set(moves.flatMap(({ kind }) => ENDINGS[kind] ?? []))];
  const isLost = moves.some(({ kind, to }) => kind === "goto" && to === null);
  const note = isLost
    ? "to a missing state"
    : endings.map((it) => `→ ${it}`).join(" ") || description;
  const ways = moves.map(({ when, kind }) => ENDINGS[kind] && `${when} → ${ENDINGS[kind]}`.trim());
  const kinds = [is_start && "start", endings.length > 0 && "ending", isLost && "lost"];
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "Enter") {
      event.preventDefault();
      goTo(line);
    }
  }
  return svg(
    "g",
    {
      class: ["box", ...kinds].filter(Boolean).join(" "),
      transform: `translate(${x} ${y})`,
      role: "link",
      tabindex: 0,
      "aria-label": `${name}, at line ${line}`,
      onclick: () => goTo(line),
      onkeydown,
    },
    svg("title", {}, [name, description, ...ways].filter(Boolean).join("\n")),
    svg("rect", { width: WIDTH, height: HEIGHT, rx: 8 }),
    svg("text", { x: WIDTH / 2, y: note ? 18 : 27 }, cut(name)),
    svg("text", { x: WIDTH / 2, y: 34, class: "small" }, cut(note)),
  );
}

/** @param {QuestState[]} states @param {(line: number) => void} goTo */
export function questGraph(states, goTo) {
  if (states.length === 0) {
    return hint("The script has no state yet.");
  }
  const rows = rowsOf(states);
  const widest = Math.max(...rows.map((row) => row.length));
  /** @type {Spot[]} */
  const spots = [];
  for (const [row, members] of rows.entries()) {
    for (const [column, state] of members.entries()) {
      const x = MARGIN + (column + (widest - members.length) / 2) * (WIDTH + GAP_X);
      spots[state] = { x, y: 2 * MARGIN + row * (HEIGHT + GAP_Y), row };
    }
  }
  const right = MARGIN + widest * (WIDTH + GAP_X) - GAP_X;
  /** The arrows to one box share a lane. @type {Map<Spot, number>} */
  const lanes = new Map();
  /** @param {Spot} to */
  function laneTo(to) {
    lanes.set(to, lanes.get(to) ?? lanes.size % MOST_LANES);
    return right + LANE * (1 + (lanes.get(to) ?? 0));
  }
  /** A box has room above it for the words of one arrow. @type {Map<Spot, string>} */
  const labels = new Map();
  const lines = states.flatMap(({ moves }, state) =>
    [...Map.groupBy(moves, ({ to }) => spots[to ?? -1])].flatMap(([to, ways]) => {
      const from = spots[state];
      if (!from || !to) {
        return [];
      }
      const conditions = ways.map(({ when }) => when.replace(/\s+/g, " ") || "at once");
      const { line, words } = arrow(from, to, conditions, laneTo);
      if (words && !labels.has(to)) {
        labels.set(to, words);
      }
      return line;
    }),
  );
  const width = right + MARGIN + LANE * Math.min(lanes.size, MOST_LANES);
  const height = 2 * MARGIN + rows.length * (HEIGHT + GAP_Y) - GAP_Y / 2;
  const tip = { id: "tip", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" };
  return svg(
    "svg",
    { width, height, role: "group", "aria-label": "The quest's states" },
    svg("marker", { ...tip, markerUnits: "userSpaceOnUse" }, svg("path", { d: "M0 0L8 4L0 8z" })),
    lines,
    [...labels].map(([{ x, y }, words]) =>
      svg("text", { class: "small when", x: x + WIDTH / 2, y: y - 17 }, words),
    ),
    spots.map((spot, state) => states[state] && box(states[state], spot, goTo)),
  );
}
