// The checks of a world as a whole: its report, and its scenarios.

/** @import { View } from "./main.js" */
import { button, fill, h } from "./dom.js";
import { reportPanel } from "./report.js";
import { scenarioPanel } from "./scenarios.js";

const PANELS = [
  { subject: "report", label: "Report", make: reportPanel },
  { subject: "scenarios", label: "Scenarios", make: scenarioPanel },
];

/** @returns {View} */
export function checksView() {
  /** @type {{ element: HTMLElement, controls: HTMLElement, refresh(): Promise<unknown> } | undefined} */
  let panel;
  const tabs = PANELS.map(({ subject, label }) =>
    button(label, () => location.assign(`#/checks/${subject}`)),
  );
  const [controls, body] = [h("div"), h("div")];
  const head = h("div", { class: "toolbar" }, h("div", { class: "spans" }, tabs), controls);
  async function refresh() {
    await panel?.refresh();
  }
  return {
    element: h("div", { class: "checks scroll stack narrow" }, head, body),
    open(subject) {
      const chosen = Math.max(
        0,
        PANELS.findIndex((it) => it.subject === subject),
      );
      for (const [index, tab] of tabs.entries()) {
        tab.ariaPressed = String(index === chosen);
      }
      panel = PANELS[chosen]?.make();
      fill(controls, panel?.controls);
      fill(body, panel?.element);
      return refresh();
    },
    refresh,
  };
}
