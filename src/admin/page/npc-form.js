// The fields of an NPC.

/** @import { Field } from "./fields.js" */
/** @import { Form, FormContext } from "./editor.js" */
import { known } from "./api.js";
import { card, fill, h, hint } from "./dom.js";
import { dropRows, dropsCards } from "./drops.js";
import {
  AMOUNT,
  box,
  CHANCE,
  choice,
  flag,
  LIST,
  lines,
  NAME,
  NUMBER,
  rows,
  set,
  slot,
  TEXT,
  tick,
  WAYPOINTS,
} from "./fields.js";
import { observedCard } from "./odds.js";

/** @param {string} key @param {string} label @returns {Field} */
const number = (key, label, hint = "0") => ({ key, label, kind: NUMBER, hint });

const STATS = [
  number("level", "Level"),
  number("hp", "HP"),
  number("experience", "Experience"),
  number("min_damage", "Min damage"),
  number("max_damage", "Max damage"),
  number("accuracy", "Accuracy"),
  number("evade", "Evade"),
  number("armor", "Armor"),
  number("graphic", "Graphic"),
];

const HUNTING = [number("sight", "Sight", "default"), number("leash", "Leash", "none")];

/** @type {Field[]} */
const TACTICS = [
  number("preferred_distance", "Prefers (tiles)", "archetype's"),
  number("comfort_distance", "Backs off inside", "archetype's"),
  { key: "panic", label: "Panic", kind: CHANCE, hint: "archetype's" },
  { key: "flee_below", label: "Flees below HP", kind: CHANCE, hint: "archetype's" },
];

/** @type {Record<string, Field[] | undefined>} */
const BY_BRAIN = {
  classic: [number("chase_distance", "Chase distance", "default")],
  hunter: HUNTING,
  tactical: [...HUNTING, ...TACTICS],
};

/** @type {Field[]} */
const ABILITY = [
  { key: "name", label: "Ability", kind: TEXT, wide: true },
  number("range", "Range", ""),
  { key: "damage", label: "Damage", kind: AMOUNT, hint: "100%" },
  { key: "heal", label: "Heal", kind: AMOUNT },
  number("cooldown_ms", "Cooldown ms"),
  number("windup_ms", "Wind-up ms"),
  { key: "spell", label: "Spell", kind: NAME },
];

/** @type {Field[]} */
const PHASE = [
  { key: "below", label: "Phase below HP", kind: CHANCE },
  { key: "archetype", label: "Archetype", kind: TEXT },
  { key: "say", label: "Says", kind: TEXT, wide: true },
];

/** @type {Field[]} */
const COMPANY = [
  number("forget_seconds", "Forgets after (s)", "default"),
  number("help_distance", "Calls help within"),
  { key: "allies", label: "Allies", kind: LIST, hint: "its own type", wide: true },
  { key: "children", label: "Children", kind: LIST, hint: "names or ids", wide: true },
  { key: "patrol", label: "Patrol", kind: WAYPOINTS, hint: "x,y; x,y", wide: true },
];

/** @type {Field[]} */
const SPEECH = [
  { key: "talk_chance", label: "Chance to talk", kind: CHANCE, hint: "25%" },
  number("talk_ms", "Every (ms)", "default"),
  { key: "help_call", label: "Call for help", kind: TEXT, wide: true },
];

const TACTICAL_KEYS = ["archetype", "stance", "abilities", ...TACTICS.map((field) => field.key)];

/** @param {...(HTMLElement | false | (HTMLElement | false)[])} fields */
const grid = (...fields) => h("div", { class: "grid" }, ...fields);

/** @param {FormContext} context */
function brain(context) {
  const element = h("div");
  const { draft, setAside } = context;
  const name = () => `${draft.brain ?? "classic"}`.toLowerCase();

  /** Only a tactical brain may have these keys, so they go and come back with it. */
  function switched() {
    for (const key of TACTICAL_KEYS) {
      const isBack = name() === "tactical";
      const value = draft[key] ?? setAside[key];
      setAside[key] = isBack ? undefined : value;
      set(context, draft, key, isBack ? value : undefined);
    }
    draw().querySelector("select")?.focus();
  }

  function draw() {
    const isTactical = name() === "tactical";
    const written = Object.values(BY_BRAIN).flatMap(
      (fields) => fields?.filter(({ key }) => key in draft) ?? [],
    );
    const fields = [
      ...new Set([...(BY_BRAIN[name()] ?? []), ...written]),
      number("act_ms", "Acts every (ms)", "by its speed"),
    ];
    return fill(
      element,
      grid(
        choice(context, "brain", "Brain", Object.keys(BY_BRAIN), switched),
        isTactical && [
          choice(context, "archetype", "Archetype", ["melee", ...known.world.archetypes]),
          choice(context, "stance", "Stance", ["default", "direct", "guard", "flank"]),
        ],
        [...fields, ...COMPANY].map((field) => box(context, field)),
      ),
      isTactical && [
        rows(context, "abilities", "an ability", ABILITY),
        hint("Any abilities here replace all of the archetype's."),
      ],
      rows(context, "phases", "a phase", PHASE),
    );
  }
  return draw();
}

/** @param {FormContext} context */
function sharedTables(context) {
  const names = () => /** @type {string[]} */ (context.draft.drop_tables ?? []);
  const ticks = known.world.drop_tables.map((table) => {
    /** @param {string} name */
    const isThis = (name) => name.trim().toLowerCase() === table.trim().toLowerCase();
    return tick(table, names().some(isThis), (isOn) => {
      const chosen = [...names().filter((name) => !isThis(name)), ...(isOn ? [table] : [])];
      set(context, context.draft, "drop_tables", chosen.length > 0 ? chosen : undefined);
    });
  });
  return (
    ticks.length > 0 &&
    h("div", { class: "ticks" }, h("span", {}, "Shared tables"), ticks, slot("drop_tables"))
  );
}

/** @type {Form} */
export function npcForm(context) {
  const stats = grid(
    box(context, { key: "name", label: "Name", kind: TEXT, wide: true }),
    choice(context, "type", "Type", known.world.words.type ?? []),
    STATS.map((field) => box(context, field)),
    flag(context, "boss", "Boss"),
    flag(context, "child", "Child"),
  );
  const speech = grid(SPEECH.map((field) => box(context, field)));
  return [
    card("Stats", stats),
    dropsCards(
      context,
      h("h3", {}, "Extra drops"),
      dropRows(context, "extra_drops", "an extra drop"),
      hint("Each of these is rolled alone, so they can all drop at once."),
      sharedTables(context),
    ),
    observedCard(context.path),
    card("Brain", brain(context)),
    card("Speech", lines(context, "talk", "Lines, one to a row"), speech),
  ];
}
