// Runs the world's scenarios, one file after another, and shows where any fail.

/** @import { ScenarioResult } from "../api" */
import { ask, known, latest } from "./api.js";
import { button, card, counted, fill, h, hint } from "./dom.js";

/**
 * What came of each file, and the version of the world that it was played on.
 * @type {Map<string, { content: string, results: ScenarioResult[] }>}
 */
const played = new Map();

/** @param {string} file @param {ScenarioResult} result */
function showResult(file, { title, rate, line, failure }) {
  const [cause, ...details] = failure?.split("\n") ?? [];
  const mark = h(
    "span",
    { class: failure ? "tag failed" : "tag passed" },
    failure ? "failed" : "ok",
  );
  return h(
    "li",
    {},
    h("p", {}, mark, " ", title, h("small", {}, line ? `${file}:${line}` : rate)),
    cause && h("p", { class: "problem error" }, cause),
    details.length > 0 &&
      h("pre", { class: "diff", tabindex: 0 }, h("span", {}, details.join("\n").trim())),
  );
}

export function scenarioPanel() {
  /** @type {Map<string, HTMLElement>} */
  let lists = new Map();
  /** The files that are to be played, of which the first is under way. @type {string[]} */
  let queue = [];
  const [element, state] = [
    h("div", { class: "report" }),
    h("span", { class: "hint", role: "status" }),
  ];

  function showState() {
    const current = [...lists.keys()].map((file) => played.get(file));
    const results = current.flatMap((it) =>
      it?.content === known.status.content ? it.results : [],
    );
    const failed = results.filter(({ failure }) => failure).length;
    const total = `${results.length - failed} of ${counted(results.length, "scenario")} passed`;
    fill(state, queue.length > 0 ? `Playing ${queue[0]}…` : results.length > 0 && total);
    state.classList.toggle("failed", failed > 0 && queue.length === 0);
    stop.hidden = queue.length < 2;
  }

  /** @param {string} file */
  function showFile(file) {
    const { content, results = [] } = played.get(file) ?? {};
    const isOld = content && content !== known.status.content;
    const list = lists.get(file) ?? h("ul");
    const note =
      isOld && h("li", { class: "hint" }, "The world has changed since this was played.");
    fill(list, note, ...results.map((result) => showResult(file, result)));
  }

  /** @param {string[]} files */
  async function run(files) {
    const isRunning = queue.length > 0;
    queue = [...new Set([...queue, ...files])];
    showState();
    if (isRunning) {
      return;
    }
    try {
      for (let [file] = queue; file && element.isConnected; [file] = queue) {
        const { content } = known.status;
        played.set(file, { content, results: await ask("scenarios/run", { file }) });
        queue.shift();
        showFile(file);
        showState();
      }
    } finally {
      queue = [];
      showState();
    }
  }

  const stop = button("Stop", () => queue.splice(1) && showState(), { hidden: true });
  const runAll = button("Run all", () => run([...lists.keys()]), {
    class: "primary",
    disabled: true,
  });

  const read = latest((/** @type {string[]} */ files) => {
    if (files.length === 0 || `${files}` !== `${[...lists.keys()]}`) {
      lists = new Map(files.map((file) => [file, h("ul", { class: "findings" })]));
      const cards = [...lists].map(([file, list]) => {
        const runOne = button("Run", () => run([file]), { "aria-label": `Run ${file}` });
        return h(
          "section",
          { class: "card edit" },
          h("header", {}, h("h3", {}, file), runOne),
          list,
        );
      });
      const help = hint(
        'Write tests as files named *.scenario, in the folder "scenarios" beside the config file.',
      );
      fill(element, cards.length > 0 ? cards : card("This world has no scenarios", help));
    }
    files.forEach(showFile);
    runAll.disabled = files.length === 0;
    showState();
  });
  const refresh = () =>
    read("scenarios").catch((error) => {
      lists = new Map();
      fill(element, card("The scenarios cannot be listed", hint(error.message)));
    });
  return { element, controls: h("div", { class: "toolbar" }, state, stop, runAll), refresh };
}
