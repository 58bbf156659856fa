// The world's report, with a link to the editor of all that it names.

/** @import { ReportFinding, ReportSection, WorldReport } from "../api" */
import { known, latest } from "./api.js";
import { button, card, counted, fill, h, hint, table } from "./dom.js";
import { addressOf } from "./kinds.js";

/** A section shows this many findings, until the rest are asked for. */
const SHOWN = 10;

const MENTION = /\b(NPC|item|spell|map|quest) (\d+)\b/g;

/** @param {RegExpExecArray} mention */
const editorOf = ([, noun = "", id]) => addressOf(noun.toLowerCase(), id);

/** Makes all of a title, such as "Wolf (NPC 7)", a link. @param {string} title */
function titleLink(title) {
  const mention = [...title.matchAll(MENTION)].at(-1);
  return mention ? h("a", { href: editorOf(mention) }, title) : title;
}

/** Makes a link of each mention in a sentence. @param {string} text */
function linked(text) {
  let end = 0;
  const parts = [...text.matchAll(MENTION)].flatMap((mention) => {
    const before = text.slice(end, mention.index);
    end = mention.index + mention[0].length;
    return [before, h("a", { href: editorOf(mention) }, mention[0])];
  });
  return [...parts, text.slice(end)];
}

/** @param {ReportFinding} finding */
function showFinding({ title, place, why, steps, follows_from }) {
  const round = steps.map((step) => h("li", {}, linked(step)));
  return h(
    "li",
    {},
    h("p", {}, h("b", {}, titleLink(title)), h("small", {}, place)),
    h("p", {}, linked(why)),
    round.length > 0 && h("ol", {}, round),
    follows_from && h("p", { class: "hint" }, "This follows from ", titleLink(follows_from), "."),
  );
}

/** @param {ReportSection} section */
function showSection({ heading, findings }) {
  const list = h("ul", { class: "findings" }, findings.slice(0, SHOWN).map(showFinding));
  function showAll() {
    fill(list, findings.map(showFinding)).children[SHOWN]?.querySelector("a")?.focus();
    more.remove();
  }
  const more = button(`Show ${counted(findings.length - SHOWN, "more finding")}`, showAll);
  return card(heading, list, findings.length > SHOWN && h("div", {}, more));
}

/** @param {WorldReport} report */
function showLevels({ barren_levels, level_headings, levels }) {
  /** @param {number} column */
  const isTitle = (column) => level_headings[column]?.startsWith("most");
  const rows = levels.map((row) => row.map((it, column) => (isTitle(column) ? titleLink(it) : it)));
  const headings = level_headings.map((it, column) => (isTitle(column) ? it : `>${it}`));
  return card(
    "What pays best at each level",
    h("p", {}, barren_levels),
    h("div", { class: "levels scroll", tabindex: 0 }, table(headings, rows)),
  );
}

/** The last report, which is kept while an admin follows its links, until the world changes. */
let kept = { content: "", parts: /** @type {HTMLElement[]} */ ([]) };

export function reportPanel() {
  const state = h("span", { class: "hint", role: "status" });
  const element = h("div", { class: "report" }, kept.parts);
  let asked = "";
  const read = latest((/** @type {WorldReport} */ report) => {
    const help = hint("This follows all that players can reach. Mend the root causes first.");
    const parts = [
      card(report.headline, help),
      ...report.sections.map(showSection),
      showLevels(report),
    ];
    kept = { content: asked, parts };
    fill(element, parts);
    fill(state);
  });
  async function refresh() {
    asked = known.status.content;
    if (asked !== kept.content) {
      fill(state, "Working out the report…");
      await read("report", {}).catch((error) => fill(state, error.message, " ", again));
    }
  }
  const again = button("Try again", refresh);
  return { element, controls: state, refresh };
}
