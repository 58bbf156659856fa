// A box for a script, with numbers before its lines and problems beside them.
//
// A text area cannot say where its lines are, so an unseen copy of them lies behind it.

/** @import { ScriptProblem } from "../api" */
import { fill, h } from "./dom.js";

/** @param {() => void} oninput @param {boolean} isReadOnly */
export function scriptBox(oninput, isReadOnly) {
  const area = h("textarea", {
    name: "script",
    "aria-label": "Script",
    "aria-describedby": "script-problems",
    spellcheck: "false",
    autocapitalize: "off",
    readonly: isReadOnly,
    oninput() {
      copyLines();
      oninput();
    },
  });
  const [copy, margin] = [h("div", { class: "lines" }), h("div", { class: "margin" })];
  copy.ariaHidden = margin.ariaHidden = "true";
  /** @type {string[]} */
  let lines = [];
  /** Each note, with the copy of its line. @type {[HTMLElement, HTMLElement][]} */
  let notes = [];

  /** Replaces only the lines that have changed, so the others keep their problems as they move. */
  function copyLines() {
    const next = area.value.split("\n");
    const most = Math.min(lines.length, next.length);
    let [same, sameAtEnd] = [0, 0];
    while (same < most && lines[same] === next[same]) {
      same++;
    }
    while (same + sameAtEnd < most && lines.at(-1 - sameAtEnd) === next.at(-1 - sameAtEnd)) {
      sameAtEnd++;
    }
    const old = [...copy.children].slice(same, lines.length - sameAtEnd);
    const after = copy.children[lines.length - sameAtEnd] ?? null;
    for (const [index, text] of next.slice(same, next.length - sameAtEnd).entries()) {
      fill(old[index] ?? copy.insertBefore(h("div"), after), text);
    }
    for (const row of old.slice(next.length - sameAtEnd - same)) {
      row.remove();
    }
    lines = next;
    placeNotes();
  }

  /** Puts each note level with its line, or else just under the note before it. */
  function placeNotes() {
    let bottom = 0;
    const tops = notes.map(([note, row]) => {
      const top = Math.max(bottom, row.offsetTop);
      bottom = top + note.offsetHeight + 2;
      return top;
    });
    for (const [index, [note]] of notes.entries()) {
      note.style.top = `${tops[index]}px`;
    }
  }
  new ResizeObserver(placeNotes).observe(copy);

  return {
    element: h("div", { class: "script scroll" }, h("div", {}, copy, area, margin)),
    get text() {
      return area.value;
    },
    set text(text) {
      if (text !== area.value || lines.length === 0) {
        const { selectionStart, selectionEnd } = area;
        area.value = text;
        area.setSelectionRange(selectionStart, selectionEnd);
        copyLines();
      }
    },
    /** @param {ScriptProblem[]} problems */
    mark(problems) {
      for (const row of copy.querySelectorAll("[class]")) {
        row.removeAttribute("class");
      }
      notes = [];
      for (const { line, level, message } of problems.toSorted(
        (a, b) => (a.line ?? 0) - (b.line ?? 0),
      )) {
        const row = line && copy.children[Math.min(line, lines.length) - 1];
        if (row instanceof HTMLElement) {
          row.classList.add(level);
          notes.push([h("p", { class: `note ${level}` }, message), row]);
        }
      }
      area.ariaInvalid = problems.some(({ level }) => level === "error") ? "true" : null;
      fill(
        margin,
        notes.map(([note]) => note),
      );
      placeNotes();
    },
    /** Puts the caret at the first word of a line. @param {number} line */
    goTo(line) {
      const before = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
      const caret = before + Math.max(0, lines[line - 1]?.search(/\S/) ?? 0);
      area.setSelectionRange(caret, caret);
      area.focus({ preventScroll: true });
      copy.children[line - 1]?.scrollIntoView({ block: "center" });
    },
  };
}
