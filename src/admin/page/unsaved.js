// Keeps what has been typed and not sent, and asks before the page is left with any.

import { form } from "./dom.js";
import { drafts } from "./drafts.js";

/** @type {Map<string, HTMLFormElement>} */
const forms = new Map();

let hasAgreed = false;

/** @param {HTMLFormElement} element */
const contents = (element) => JSON.stringify([...new FormData(element)]);

/** @param {HTMLFormElement} element */
const hasText = (element) =>
  [...element.querySelectorAll("input")].some(
    (input) => input.type === "text" && input.value !== input.defaultValue,
  );

/**
 * Returns a small form, which is made once so that it holds its text from one visit to the next.
 * It is reset when it has been sent, unless more was typed meanwhile.
 * @param {string} title The words for its contents in the question before signing out.
 * @param {string} kind The form's CSS class.
 * @param {() => { parts: HTMLElement[], send(): Promise<unknown> }} make `send` gives false if the
 *   admin has backed out.
 */
export function keptForm(title, kind, make) {
  const kept = forms.get(title);
  if (kept) {
    return kept;
  }
  const { parts, send } = make();
  async function submit() {
    const sent = contents(element);
    if ((await send()) !== false && contents(element) === sent) {
      element.reset();
    }
  }
  const element = form({ class: kind }, submit, parts);
  forms.set(title, element);
  return element;
}

/** @type {(() => string[])[]} */
const watched = [];

/** @param {() => string[]} list It returns the words for each unsaved thing that a screen keeps. */
export const watchUnsaved = (list) => watched.push(list);

function titles() {
  const edited = [...drafts.values()].filter((draft) => draft.isUnsaved);
  const typed = [...forms].filter(([, element]) => hasText(element));
  return [
    ...edited.map(({ title }) => `your edits of ${title}`),
    ...typed.map(([title]) => title),
    ...watched.flatMap((list) => list()),
  ];
}

/**
 * Asks before an action that would lose edits. After a yes, the browser does not ask again.
 * @param {string} action
 */
export function mayLeave(action) {
  const lost = titles();
  hasAgreed = lost.length === 0 || confirm(`${action}, and lose ${lost.join(", ")}?`);
  return hasAgreed;
}

window.addEventListener("beforeunload", (event) => {
  if (!hasAgreed && titles().length > 0) {
    event.preventDefault();
  }
});
