// Builds elements and formats numbers. Text only ever becomes text nodes, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event that its key names after "on".
 * @param {(Child | Child[])[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const shown = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return element;
}

/**
 * Returns a function that fills an element only if the data has changed, since drawing it again
 * would lose the keyboard's focus.
 * @template T
 * @param {Element} element
 * @param {(data: T) => Child | Child[]} draw
 */
export function redrawn(element, draw) {
  let drawn = "";
  return (/** @type {T} */ data) => {
    const text = JSON.stringify(data);
    if (text !== drawn) {
      drawn = text;
      fill(element, draw(data));
    }
  };
}

/** The place of the pointer, which is off the page for a finger that has been lifted. */
let pointer = { x: -1, y: -1 };

/** The lists that are waiting for the pointer or the focus to leave. @type {Set<() => void>} */
const heldLists = new Set();

/** @param {PointerEvent} event */
function followPointer({ type, relatedTarget, clientX: x, clientY: y }) {
  pointer = type === "pointerout" && !relatedTarget ? { x: -1, y: -1 } : { x, y };
  for (const arrange of [...heldLists]) {
    arrange();
  }
}
for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerout"])) {
  window.addEventListener(type, followPointer);
}

/**
 * Returns a function that shows a changing list, and moves nothing that is about to be pressed.
 * While the pointer is on the list's card or the keyboard is in the list, a row that has gone
 * stays, pale and inert, and a new row goes at the end. While the pointer is on a card further
 * down, the list's card keeps its height.
 * @template T
 * @param {HTMLElement} parent It holds only the rows, as a `ul` or a `tbody` does.
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T, old?: HTMLElement) => HTMLElement} draw It is called for a new or changed item,
 *   and may update and return the old row.
 * @returns {(items: T[], options?: { atOnce?: boolean }) => void} `atOnce` is for a change that
 *   the admin has asked for, such as a search.
 */
export function steadyList(parent, keyOf, draw) {
  /** @type {Map<string | number, { element: HTMLElement, text: string }>} */
  const rows = new Map();
  /** @type {Set<HTMLElement>} */
  let wanted = new Set();

  /** Keeps the card's height if that is needed, and tells whether the rows must stay in place. */
  function hold(atOnce = false) {
    const box = /** @type {HTMLElement} */ (parent.closest(".card") ?? parent);
    const { left, right, top, bottom, height } = box.getBoundingClientRect();
    const { x, y } = pointer;
    const isInLine = !atOnce && x >= left && x < right && y >= top;
    const isBelow = isInLine && y >= bottom && !!document.elementFromPoint(x, y)?.closest(".card");
    box.classList.toggle("held", isBelow);
    box.style.height = isBelow ? `${height}px` : "";
    const hasKeyboard = !atOnce && parent.querySelector(":focus-visible") !== null;
    return { isBelow, staysPut: (isInLine && y < bottom) || hasKeyboard };
  }

  function arrange(atOnce = false) {
    const { isBelow, staysPut } = hold(atOnce);
    for (const [key, { element }] of rows) {
      const isGone = !wanted.has(element);
      element.inert = isGone;
      element.classList.toggle("gone", isGone);
      if (isGone && !staysPut) {
        element.remove();
        rows.delete(key);
      }
    }
    let next = parent.firstElementChild;
    for (const element of wanted) {
      if (element === next) {
        next = next.nextElementSibling;
      } else if (!staysPut) {
        parent.insertBefore(element, next);
      } else if (element.parentElement !== parent) {
        parent.append(element);
      }
    }
    heldLists[isBelow || staysPut ? "add" : "delete"](arrangeLater);
  }
  const arrangeLater = () => arrange();

  /** @param {T} item */
  function rowOf(item) {
    const [key, text] = [keyOf(item), JSON.stringify(item)];
    const old = rows.get(key);
    const element = old?.text === text ? old.element : draw(item, old?.element);
    if (old && old.element !== element) {
      const focus = controlsOf(old.element).indexOf(/** @type {never} */ (document.activeElement));
      old.element.replaceWith(element);
      controlsOf(element)[focus]?.focus({ preventScroll: true });
    }
    rows.set(key, { element, text });
    return element;
  }

  let isFirst = true;
  return (items, { atOnce = isFirst } = {}) => {
    isFirst = false;
    // The card is measured before a changed row can alter its height.
    hold(atOnce);
    wanted = new Set(items.map(rowOf));
    arrange(atOnce);
  };
}

/** @param {HTMLElement} row @returns {HTMLElement[]} */
const controlsOf = (row) => [
  row,
  .../** @type {NodeListOf<HTMLElement>} */ (
    row.querySelectorAll("a, button, input, select, summary")
  ),
];

/**
 * Returns a function that does nothing while its last call is under way.
 * @param {() => unknown} act
 */
function oneAtATime(act) {
  let isBusy = false;
  return async () => {
    if (!isBusy) {
      isBusy = true;
      try {
        await act();
      } finally {
        isBusy = false;
      }
    }
  };
}

/**
 * @param {string} label
 * @param {() => unknown} act Until a promise that it returns has settled, clicks do nothing.
 * @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  return h("button", { type: "button", onclick: oneAtATime(act), ...attributes }, label);
}

/**
 * @param {Attributes} attributes
 * @param {() => unknown} act Until a promise that it returns has settled, submitting does nothing.
 * @param {...(Child | Child[])} children
 */
export function form(attributes, act, ...children) {
  const submit = oneAtATime(act);
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    return submit();
  };
  return h("form", { ...attributes, onsubmit }, ...children);
}

/**
 * Returns the part of a bar that lies between two fractions of its width.
 * @param {string} kind
 * @param {number} from
 * @param {number} to
 */
export function stretch(kind, from, to) {
  const element = h("span", { class: kind });
  element.style.left = `${100 * from}%`;
  element.style.width = `${100 * (to - from)}%`;
  return element;
}

/** @param {number} share */
export function bar(share, kind = "") {
  return h("span", { class: "track" }, share > 0 && stretch(`fill ${kind}`, 0, share));
}

/** @param {string | undefined} heading */
const columnKind = (heading) => ({ class: heading?.startsWith(">") && "number" });

/** @param {string[]} headings @param {Child[]} cells */
const tableRow = (headings, cells) =>
  h(
    "tr",
    {},
    cells.map((cell, column) => h("td", columnKind(headings[column]), cell)),
  );

/**
 * @param {string[]} headings A heading that starts with ">" marks a column of numbers.
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = headings.map((text) => h("th", columnKind(text), text.replace(/^>/, "")));
  const body = rows.map((row) => tableRow(headings, row));
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/**
 * Makes a table whose rows are a `steadyList`. It is hidden while it has no row.
 * @template T
 * @param {string[]} headings They are as `table` takes them.
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T) => Child[]} cells
 */
export function steadyTable(headings, keyOf, cells) {
  const element = table(headings, []);
  element.className = "steady";
  const body = /** @type {HTMLElement} */ (element.lastElementChild);
  return { element, show: steadyList(body, keyOf, (item) => tableRow(headings, cells(item))) };
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function card(title, ...children) {
  return h("section", { class: "card" }, h("h3", {}, title), ...children);
}

/** @param {string} text */
export function hint(text) {
  return h("p", { class: "hint" }, text);
}

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const PRECISE = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/** @param {number} share */
export const percent = (share) => `${PRECISE.format(100 * share)}%`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} ms */
export function moment(ms) {
  return new Date(ms).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
