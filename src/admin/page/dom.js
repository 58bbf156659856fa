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

/**
 * @param {string[]} headings A heading that starts with ">" marks a column of numbers.
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  /** @param {number} column */
  const kind = (column) => ({ class: headings[column]?.startsWith(">") && "number" });
  const head = headings.map((text, column) => h("th", kind(column), text.replace(/^>/, "")));
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, column) => h("td", kind(column), cell)),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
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
