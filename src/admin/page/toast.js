// Says how an action went.

/** @import { CommandAnswer, Outcome } from "../api" */
import { isUnanswered, located, Refusal } from "./api.js";
import { button, fill, h } from "./dom.js";

const SHOWN_LINES = 5;
const SHOWN_MS = 8000;

export const toasts = h("div", { class: "toasts", role: "status" });

window.addEventListener("hashchange", () => fill(toasts));

/**
 * @param {"good" | "bad" | "passing"} kind A bad toast stays until it is dismissed.
 * @param {string} title
 * @param {string[]} lines
 */
function toast(kind, title, lines) {
  const more = lines.length > SHOWN_LINES && `and ${lines.length - SHOWN_LINES} more`;
  /** @type {HTMLElement} */
  const element = h(
    "div",
    { class: `toast ${kind}` },
    button("×", () => element.remove(), { class: "quiet", "aria-label": "Dismiss" }),
    h("strong", {}, title),
    [...lines.slice(0, SHOWN_LINES), more].map((line) => line && h("p", {}, line)),
  );
  fill(toasts, element);
  if (kind !== "bad") {
    setTimeout(() => element.remove(), SHOWN_MS);
  }
}

/**
 * @param {string} title
 * @param {Outcome} outcome
 */
export function showOutcome(title, { changes, notes }) {
  const lines = [...notes.map((note) => `Note: ${note}.`), ...changes];
  toast("good", changes.length > 0 ? title : "Nothing has changed", lines);
  window.dispatchEvent(new Event("reloaded"));
}

/** @param {CommandAnswer} reply The game's answer to a command. */
export function showAnswer({ answer: [first = "Done", ...rest] }) {
  toast("good", first, rest);
}

/** @param {unknown} error */
export function showError(error) {
  // The frame itself says that the admin is signed out, or that the server is silent.
  const isSignedOut = error instanceof Refusal && error.status === 401;
  if (isSignedOut || (isUnanswered(error) && document.body.matches(".silent"))) {
    return;
  }
  const lines = error instanceof Refusal ? error.problems.map(located) : [];
  toast(
    isUnanswered(error) ? "passing" : "bad",
    error instanceof Error ? error.message : String(error),
    lines,
  );
}
