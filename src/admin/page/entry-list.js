// The list of one kind of entry, with a search. Only the rows in view are in the page.

/** @import { Kind } from "../api" */
import { known } from "./api.js";
import { button, counted, fill, h, steadyList, whole } from "./dom.js";
import { drafts, pathOf } from "./drafts.js";
import { addressOf } from "./kinds.js";

/** This is the height of a row in entries.css. */
const ROW_PX = 33;
const SPARE_ROWS = 15;
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

/** @typedef {{ id: string | number, [key: string]: unknown }} Row */

/**
 * The search looks at each column's `text`, or else at its value if that is text.
 * @template T
 * @typedef {{ label: string, key: string, style: string, text?(row: T): string, show?(row: T): Node | string }} Column
 */

/**
 * @param {Kind} kind
 * @param {Column<any>[]} columns The one with the style "name" has each row's link.
 * @param {(ids: Set<Row["id"]>) => void} onpick It is called when other rows have been ticked.
 */
export function entryList(kind, columns, onpick) {
  /** @type {{ row: Row, words: string }[]} */
  let all = [];
  /** @type {Row[]} */
  let found = [];
  /** @type {Set<Row["id"]>} */
  const picked = new Set();
  let [sortKey, isDescending, chosen, isLoaded] = [columns[0]?.key, false, "", false];
  const canPick = kind.is_numbered && !known.world.read_only;

  /** @param {Column<Row>} column @param {Row} row */
  const contentOf = (column, row) => column.text?.(row) ?? row[column.key] ?? "";

  /** @param {Row[]} rows @param {boolean} isOn */
  function pick(rows, isOn) {
    for (const { id } of rows) {
      picked[isOn ? "add" : "delete"](id);
    }
    drawRows();
    onpick(picked);
  }

  /** @param {string} label @param {boolean} checked @param {() => Row[]} rows */
  function tick(label, checked, rows) {
    /** @type {HTMLInputElement} */
    const box = h("input", {
      type: "checkbox",
      checked,
      "aria-label": label,
      onchange: () => pick(rows(), box.checked),
    });
    return box;
  }

  /** @param {{ row: Row, isChosen: boolean, isUnsaved: boolean, isPicked: boolean, isStop: boolean }} item */
  function drawRow({ row, isChosen, isUnsaved, isPicked, isStop }) {
    const href = addressOf(kind.list, row.id);
    const cells = columns.map((column) => {
      const value = contentOf(column, row);
      const text = typeof value === "number" && column.key !== "id" ? whole(value) : `${value}`;
      const link =
        column.style === "name" && h("a", { href, tabindex: isStop ? 0 : -1 }, text || "(no name)");
      return h("td", { class: column.style }, link || (column.show?.(row) ?? text));
    });
    const box = tick(`Pick ${row.name}`, isPicked, () => [row]);
    box.tabIndex = -1;
    /** @param {{ target: Element }} event */
    const onclick = ({ target }) => target.closest(".pick") || location.assign(href);
    const marks = isChosen ? "chosen" : isUnsaved && "unsaved";
    return h(
      "tr",
      { class: marks, onclick },
      canPick && h("td", { class: "pick" }, h("label", {}, box)),
      cells,
    );
  }

  const body = h("tbody");
  const showRows = steadyList(body, (item) => item.row.id, drawRow);

  /** Only one row is a tab stop, and the arrow keys reach the rest. */
  function drawRows(atOnce = true) {
    const top = Math.min(Math.floor(scroller.scrollTop / ROW_PX), found.length);
    const first = Math.max(0, top - SPARE_ROWS);
    const rows = found.slice(first, top + Math.ceil(innerHeight / ROW_PX) + SPARE_ROWS);
    const stop = rows.find((row) => `${row.id}` === chosen) ?? found[top];
    body.style.paddingBlock = `${first * ROW_PX}px ${(found.length - first - rows.length) * ROW_PX}px`;
    const items = rows.map((row) => ({
      row,
      isChosen: `${row.id}` === chosen,
      isUnsaved: drafts.get(pathOf(kind, row.id))?.isUnsaved ?? false,
      isPicked: picked.has(row.id),
      isStop: row === stop,
    }));
    showRows(items, { atOnce });
    pickAll.checked =
      found.length > 0 && picked.size > 0 && found.every((row) => picked.has(row.id));
    fill(many, `Change ${whole(picked.size)}`).hidden = picked.size === 0;
  }

  function filter(atOnce = true) {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const column = /** @type {Column<Row>} */ (columns.find((it) => it.key === sortKey));
    const matches = all.filter(({ words }) => wanted.every((word) => words.includes(word)));
    const keyed = matches.map(({ row }) => ({ row, value: contentOf(column, row) }));
    keyed.sort(({ value: a }, { value: b }) => {
      const order = typeof a === "number" ? a - Number(b) : COLLATOR.compare(`${a}`, `${b}`);
      return isDescending ? -order : order;
    });
    found = keyed.map(({ row }) => row);
    for (const head of heads) {
      const direction = isDescending ? "descending" : "ascending";
      head.ariaSort = head.dataset.key === sortKey ? direction : null;
    }
    fill(
      count,
      found.length < all.length && `${whole(found.length)} of `,
      counted(all.length, kind.noun),
    );
    drawRows(atOnce);
  }

  function filterFromTop() {
    scroller.scrollTop = 0;
    filter();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const target = /** @type {Element} */ (event.target);
    const row = target.closest("tbody tr");
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const below = row ? row.nextElementSibling?.querySelector("a") : tabStop();
      const above = row?.previousElementSibling?.querySelector("a") ?? search;
      (event.key === "ArrowDown" ? below : above)?.focus();
      event.preventDefault();
      drawRows();
    } else if (event.key === " " && row && target.matches("a")) {
      row.querySelector("input")?.click();
      event.preventDefault();
    } else if (event.key === "Enter" && target === search && found[0]) {
      location.assign(addressOf(kind.list, found[0].id));
    }
  }

  /** @returns {HTMLElement | null} */
  const tabStop = () => body.querySelector("a[tabindex='0']");
  const search = h("input", {
    type: "search",
    placeholder: `Search ${kind.noun}s`,
    "aria-label": `Search ${kind.noun}s`,
    "aria-keyshortcuts": "/",
    oninput: filterFromTop,
  });
  const count = h("span", { class: "hint", role: "status" });
  const heads = columns.map(({ label, key, style }) => {
    function sort() {
      [sortKey, isDescending] = [key, sortKey === key && !isDescending];
      filterFromTop();
    }
    return h(
      "th",
      { class: style, "data-key": key },
      button(label, sort, { "data-repeats": true }),
    );
  });
  const pickAll = tick("Pick all that are found", false, () => found);
  const head = h("tr", {}, canPick && h("th", { class: "pick" }, h("label", {}, pickAll)), heads);
  const table = h("table", { class: "listed" }, h("thead", {}, head), body);
  const scroller = h("div", { class: "scroll", onscroll: () => drawRows() }, table);
  /** @param {string} what */
  const go = (what) => () => location.assign(`${addressOf(kind.list)}/+${what}`);
  const many = button("", go("many"), { class: "many", hidden: true });
  const add = !known.world.read_only && button(`New ${kind.noun}`, go("new"), { class: "new" });
  const toolbar = h("div", { class: "toolbar" }, search, count, many, add);

  /** Scrolls to the chosen row, unless it is in view. */
  function reveal() {
    const place = found.findIndex((row) => `${row.id}` === chosen);
    const above = place * ROW_PX - scroller.scrollTop;
    drawRows();
    if (place >= 0 && (above < 0 || above > scroller.clientHeight - 2 * ROW_PX)) {
      scroller.scrollTop = place * ROW_PX - scroller.clientHeight / 3;
      drawRows();
    }
  }

  return {
    element: h("section", { class: "list", onkeydown }, toolbar, scroller),
    picked,
    /** @param {Row[]} rows */
    show(rows) {
      const isNewlyChosen = !all.some(({ row }) => `${row.id}` === chosen);
      all = rows.map((row) => {
        const texts = columns
          .map((it) => contentOf(it, row))
          .filter((it) => typeof it === "string");
        return { row, words: [row.id, ...texts].join(" ").toLowerCase() };
      });
      const ids = new Set(rows.map((row) => row.id));
      for (const id of [...picked].filter((id) => !ids.has(id))) {
        picked.delete(id);
      }
      filter(!isLoaded);
      isLoaded = true;
      if (chosen && isNewlyChosen) {
        reveal();
      }
    },
    /** Marks the row of the entry that is open. @param {string} id */
    choose(id) {
      chosen = id;
      reveal();
    },
    /** Gives the keyboard to the row of the entry that was open, or else to the search. */
    leave() {
      reveal();
      ((chosen && body.querySelector(".chosen") && tabStop()) || search).focus();
      chosen = "";
      drawRows();
    },
  };
}

document.addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof Element && event.target.matches("input, textarea, select");
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && !isTyping && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});
