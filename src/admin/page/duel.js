// Beside an NPC's editor: duels against it as it is and with the edit, and one fight to watch.

/** @import { DuelCharacter, DuelChoices, DuelFight, DuelResult, DuelSide, Named } from "../api" */
/** @import { Panel } from "./editor.js" */
import { api, known, latest, located, may, Refusal } from "./api.js";
import { board } from "./board.js";
import { bar, button, counted, fill, form, h, hint, table, whole } from "./dom.js";

/** After the first duel, an edit starts another once typing has paused this long. */
const TYPING_PAUSE_MS = 700;
/** The types of NPC that can be fought, by word and by number. */
const FIGHTERS = ["passive", "aggressive", "1", "2"];
const OUTCOMES = { win: "You win", death: "You die", draw: "A draw" };

const FIGURE = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @type {[label: string, of: (side: DuelSide) => number | null, unit: string][]} */
const ROWS = [
  ["Chance to win", (side) => 100 * side.win_rate, "%"],
  ["Time to kill", (side) => side.seconds, " s"],
  ["HP lost", (side) => side.hp_lost, ""],
  ["EXP a minute", (side) => side.experience_per_minute[0], ""],
  ["…with rest", (side) => side.experience_per_minute[1], ""],
  ["Gold a minute", (side) => side.gold_per_minute[0], ""],
  ["…with rest", (side) => side.gold_per_minute[1], ""],
];

/** The character is kept from one NPC to the next. With no gear of its own it has the typical. */
const fighter = { level: "", class: "", gear: /** @type {Named[] | undefined} */ (undefined) };

/** @param {DuelResult} result */
function figures({ before, after }) {
  const sides = after ? [before, after] : [before];
  const rows = ROWS.map(([label, of, unit]) => {
    const values = sides.map((side) => side && of(side));
    const texts = values.map((it) => (it === null ? "–" : `${FIGURE.format(it)}${unit}`));
    return [label, ...texts.map((it) => (it === texts[0] ? it : h("b", {}, it)))];
  });
  // A side that runs out of time has fewer fights.
  const counts = new Set(sides.flatMap((side) => (side ? counted(side.fights, "fight") : [])));
  const draws = sides.some((side) => side?.draws) ? " A draw after five minutes is no win." : "";
  return [
    table(["", ...(after ? [">Before", ">After"] : [">As it is"])], rows),
    hint(`Of ${[...counts].join(" and ")}. Gold counts loot at what shops pay.${draws}`),
  ];
}

/** @param {DuelCharacter} character */
function describe({
  class: { name },
  hp,
  min_damage,
  max_damage,
  accuracy,
  evade,
  armor,
  unwearable,
}) {
  const stats = `damage ${min_damage}–${max_damage}, accuracy ${accuracy}, evade ${evade}, armor ${armor}`;
  const warning = `A player like this could not wear ${unwearable.join(", ")}.`;
  return [
    hint(`${name} with ${whole(hp)} HP, ${stats}.`),
    unwearable.length > 0 && h("p", { class: "problem warning" }, warning),
  ];
}

/** Returns a small map on which a fight can be played. @param {DuelFight} fight */
function replay({ room, frames, outcome }) {
  const canvas = board("One of the fights");
  const tiles = frames.flatMap(([, live]) => [...live.players, ...live.npcs].map((it) => it.tile));
  const [xs, ys] = [tiles.map(([x]) => x), tiles.map(([, y]) => y)];
  const [x, y] = [Math.min(...xs) - 1, Math.min(...ys) - 1];
  const area = { x, y, width: Math.max(...xs) + 2 - x, height: Math.max(...ys) + 2 - y };
  const endMs = frames.at(-1)?.[0] ?? 0;
  const [state, health] = [h("span", { class: "hint outcome" }), h("dl")];
  const slider = h("input", {
    type: "range",
    max: endMs,
    step: 100,
    value: 0,
    "aria-label": "Time",
    oninput: pause,
  });
  let timer = 0;

  function show() {
    const nowMs = slider.valueAsNumber;
    const live = frames.findLast(([atMs]) => atMs <= nowMs)?.[1];
    canvas.show({ terrain: room, live, chosen: 1, area });
    const [start, npc] = [frames[0]?.[1], live?.npcs.find(({ index }) => index === 1)];
    const bodies = [
      [start?.players[0], live?.players[0]],
      [start?.npcs[0], npc],
    ];
    fill(
      health,
      bodies.flatMap(([first, now]) => [
        h("dt", {}, `${first?.name} ${whole(now?.hp ?? 0)}`),
        h("dd", {}, bar((now?.hp ?? 0) / (first?.max_hp ?? 1))),
      ]),
    );
    const doing = npc && `it ${npc.decision.intent}`;
    fill(state, `${(nowMs / 1000).toFixed(1)} s · `, nowMs >= endMs ? OUTCOMES[outcome] : doing);
  }
  function pause() {
    clearInterval(timer);
    timer = 0;
    fill(play, "Play");
    show();
  }
  function step() {
    slider.stepUp();
    return slider.valueAsNumber >= endMs || !slider.isConnected ? pause() : show();
  }
  function toggle() {
    if (timer) {
      return pause();
    }
    slider.valueAsNumber %= endMs || 1;
    timer = setInterval(step, 100);
    fill(play, "Pause");
  }
  const play = button("Play", toggle, { class: "play" });
  show();
  return [
    h("h3", {}, "One fight"),
    canvas.element,
    health,
    h("div", { class: "toolbar" }, play, slider),
    state,
  ];
}

/** @type {Panel} */
export function duelPanel(draft) {
  /** @type {DuelChoices} */
  let choices = { classes: [], gear: [] };
  let [timer, hasRun, isRunning, shown] = [0, false, false, ""];
  const [worn, stats, results] = [
    h("ul", { class: "worn" }),
    h("div"),
    h("div", { class: "results" }),
  ];
  const state = h("p", { class: "problem", role: "status" });
  const level = h("input", {
    name: "duel-level",
    type: "number",
    min: 0,
    value: fighter.level,
    placeholder: `${draft.fields.level ?? 0}`,
    oninput: choose,
  });
  const classes = h("select", { name: "duel-class", onchange: choose });
  const gear = h("select", { name: "duel-gear", "aria-label": "Gear to add" });
  /** What the typical character wore in the last duel. @type {Named[]} */
  let typical = [];

  function choose() {
    [fighter.level, fighter.class] = [level.value, classes.value];
    changed();
  }

  /** @param {Named[] | undefined} items */
  function wear(items) {
    fighter.gear = items;
    showGear();
    gear.focus();
    changed();
  }

  function showGear() {
    const items = fighter.gear ?? typical;
    const chips = items.map(({ name }, index) =>
      button(`${name} ×`, () => wear(items.toSpliced(index, 1)), {
        "aria-label": `Take off ${name}`,
      }),
    );
    const other = fighter.gear
      ? button("Typical gear", () => wear(undefined), { class: "add" })
      : button("No gear", () => wear([]), { class: "add" });
    const note = fighter.gear ? items.length === 0 && "No gear" : "Typical gear for the level";
    fill(
      worn,
      [note && h("span", { class: "hint" }, note), ...chips, other].map(
        (it) => it && h("li", {}, it),
      ),
    );
  }

  function addGear() {
    const item = choices.gear.find(({ id }) => `${id}` === gear.value);
    gear.value = "";
    return item && wear([...(fighter.gear ?? typical), item]);
  }

  const request = () => ({
    fields: draft.edits,
    level: Number(level.value || level.placeholder) || 0,
    class: fighter.class ? Number(fighter.class) : undefined,
    gear: fighter.gear?.map(({ id }) => id),
  });
  const question = () => JSON.stringify([request(), known.status.content]);

  const read = latest((/** @type {DuelResult} */ result) => {
    if (!fighter.gear && JSON.stringify(typical) !== JSON.stringify(result.character.gear)) {
      typical = result.character.gear;
      showGear();
    }
    fill(stats, describe(result.character));
    fill(results, figures(result), replay(result.fight));
    results.classList.toggle("stale", shown !== question());
  });

  /** Runs one duel at a time, and then another if anything has changed meanwhile. */
  async function run() {
    if (isRunning || !element.isConnected) {
      return;
    }
    [hasRun, isRunning, shown] = [true, true, question()];
    fill(state, "Fighting…").className = "hint";
    try {
      await read(`${draft.path}/duel`, request());
      fill(state);
    } catch (error) {
      const [problem] = error instanceof Refusal ? error.problems : [];
      const cause = problem && (problem.field === null ? located(problem) : problem.message);
      const words = cause
        ? `The edit has an error: ${cause}`
        : /** @type {Error} */ (error).message;
      fill(state, `${words}.`).className = "problem error";
    } finally {
      isRunning = false;
    }
    await (shown !== question() && run());
  }

  function changed() {
    level.placeholder = `${draft.fields.level ?? 0}`;
    element.hidden = !may("reload") || !FIGHTERS.includes(`${draft.fields.type}`.toLowerCase());
    clearTimeout(timer);
    if (hasRun && !element.hidden && shown !== question()) {
      results.classList.add("stale");
      timer = setTimeout(run, TYPING_PAUSE_MS);
    }
  }

  function showChoices() {
    /** @param {Named[]} list */
    const options = (list) => list.map(({ id, name }) => h("option", { value: id }, name));
    const sorted = choices.gear.toSorted((a, b) => a.name.localeCompare(b.name));
    fill(classes, h("option", { value: "" }, "Typical"), options(choices.classes)).value =
      fighter.class;
    fill(gear, h("option", { value: "" }, "Choose gear…"), options(sorted));
  }

  /** A large world has thousands of items, so they are read when the panel is first used. */
  async function loadChoices() {
    if (choices.classes.length === 0) {
      choices = await api("duel-choices");
      showChoices();
    }
  }

  /** @param {string} label @param {HTMLElement} control */
  const field = (label, control) =>
    h("div", { class: "field" }, h("label", {}, h("span", {}, label), control));
  const element = form(
    { class: "card duel", onpointerenter: loadChoices, onfocusin: loadChoices },
    run,
    h("header", {}, h("h3", {}, "Duel"), h("button", { class: "run" }, "Run the duel")),
    h("div", { class: "grid" }, field("Your level", level), field("Your class", classes)),
    worn,
    h("div", { class: "toolbar" }, gear, button("Wear", addGear)),
    stats,
    state,
    results,
  );
  showChoices();
  showGear();
  if (fighter.class) {
    loadChoices();
  }
  return { element, changed };
}
