// The card with the chosen spawn's keys and its patrol.

/** @import { Kind } from "../api" */
/** @import { SpawnDraft } from "./spawn-drafts.js" */
/** @import { Tile } from "./viewport.js" */
import { known, located, Refusal } from "./api.js";
import { button, fill, form, h, hint } from "./dom.js";
import { placeProblems } from "./entry-form.js";
import { controls } from "./fields.js";

/**
 * Shows a refusal's problems in a card, and throws any other error again.
 * @param {HTMLElement} card It has an element of the class "general" for problems with no field.
 * @param {unknown} [error] With none, the problems are cleared.
 */
export function showProblems(card, error) {
  const problems = error instanceof Refusal ? error.problems : [];
  const rest = placeProblems(card, problems).map((it) =>
    h("p", { class: `problem ${it.level}` }, it.field === null ? located(it) : it.message),
  );
  card.querySelector(".general")?.replaceChildren(...rest);
  if (error && (problems.length === 0 || !card.isConnected)) {
    throw error;
  }
}

/**
 * @param {SpawnDraft} draft
 * @param {Kind} kind
 * @param {object} host
 * @param {(tool: "move" | "patrol" | "waypoint", waypoint?: number) => void} host.take
 * @param {() => void} host.changed
 * @param {() => Promise<void>} host.save
 * @param {() => Promise<void>} host.remove
 * @param {() => void} host.discard
 */
export function spawnCard(draft, kind, host) {
  const { read_only } = known.world;
  const [where, route, clashes] = [
    h("p", { class: "hint" }),
    h("ol", { class: "waypoints" }),
    h("div"),
  ];
  const discard = button("Discard", host.discard);
  const submit = h("button", { class: "primary" }, "Save");
  const draw = button("Add waypoints", () => host.take("patrol"));
  /** @param {Tile[]} tiles */
  function setRoute(tiles) {
    draft.waypoints = tiles;
    draw.focus();
    host.changed();
  }
  const erase = button("Remove patrol", () => setRoute([]));
  const inherited = hint("It walks the patrol in its NPC's entry, unless it gets its own here.");

  /** @param {Tile} tile @param {number} index */
  const waypoint = (tile, index) =>
    h(
      "li",
      {},
      button(`${index + 1}: ${tile.join(", ")}`, () => host.take("waypoint", index), {
        "aria-label": `Move waypoint ${index + 1}, at ${tile.join(", ")}`,
        title: "Move",
      }),
      button("×", () => setRoute(draft.waypoints.toSpliced(index, 1)), {
        class: "quiet",
        "aria-label": `Remove waypoint ${index + 1}`,
      }),
    );

  let drawnRoute = "none";
  function update() {
    const { spawn, waypoints, isUnsaved } = draft;
    fill(where, `At ${spawn.at.join(", ")} · ${spawn.source}`);
    if (drawnRoute !== `${waypoints}`) {
      drawnRoute = `${waypoints}`;
      fill(route, waypoints.map(waypoint));
    }
    const warning = (/** @type {string} */ key) =>
      `Somebody else changed ${key} too, to ${JSON.stringify(spawn.fields[key]) ?? "nothing"}.`;
    fill(
      clashes,
      draft.clashes
        .filter((key) => key in draft.edits)
        .map((key) => h("p", { class: "problem warning" }, warning(key))),
    );
    erase.hidden = waypoints.length === 0;
    inherited.hidden = waypoints.length > 0 || spawn.npc_patrol.length === 0;
    discard.disabled = submit.disabled = !isUnsaved;
  }

  // The first section has the NPC and the place, which the map itself gives.
  const fields = kind.sections.slice(1).flatMap((section) => section.fields);
  const boxes = controls(
    { values: draft.values, path: "", changed: host.changed },
    fields.filter(({ key }) => key !== "patrol"),
  );
  const { npc, name } = draft.spawn;
  const element = form(
    { class: "card chosen-spawn", tabindex: -1, autocomplete: "off" },
    host.save,
    h("h3", {}, h("a", { href: `#/npcs/${npc}` }, name || `NPC ${npc}`), " spawn"),
    where,
    h(
      "fieldset",
      { disabled: Boolean(read_only) },
      h(
        "div",
        { class: "toolbar" },
        button("Move", () => host.take("move")),
        button("Remove", host.remove, { class: "grave" }),
      ),
      h("div", { class: "grid" }, boxes),
      h("h3", {}, "Patrol"),
      inherited,
      route,
      h("div", { "data-problems": "patrol" }),
      h("div", { class: "toolbar" }, draw, erase),
      h("div", { class: "general", role: "alert" }),
      clashes,
      h("div", { class: "toolbar saving" }, discard, submit),
    ),
  );
  update();
  return { element, update };
}
