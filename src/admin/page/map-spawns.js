// Places, moves and removes a map's spawns and their patrols, wherever each is written.

/** @import { Fields, Kind, MapGrid, Outcome } from "../api" */
/** @import { SpawnDraft } from "./spawn-drafts.js" */
/** @import { Plan } from "./paint.js" */
/** @import { Tile } from "./viewport.js" */
import { api, known } from "./api.js";
import { button, fill, form, h, hint, steadyList } from "./dom.js";
import { same } from "./drafts.js";
import { controls } from "./fields.js";
import { fieldsOf, kindOf } from "./kinds.js";
import { showProblems, spawnCard } from "./spawn-card.js";
import { dropDraft, matchDrafts } from "./spawn-drafts.js";
import { showOutcome } from "./toast.js";

/** What the next click on the map does. */
const PROMPTS = {
  place: "Choose a tile for the new spawn.",
  move: "Choose the spawn's new tile.",
  patrol: "Choose each waypoint, then Save.",
  waypoint: "Choose the waypoint's new tile.",
};

/**
 * @param {object} map
 * @param {HTMLElement} map.element
 * @param {(tile: Tile) => void} map.reveal
 * @param {() => void} map.focus
 * @param {() => void} map.draw
 * @param {() => Promise<void>} map.readAgain
 */
export function spawnPanel(map) {
  /** @type {SpawnDraft[]} */
  let drafts = [];
  /** @type {SpawnDraft | undefined} */
  let chosen;
  /** @type {ReturnType<typeof spawnCard> | undefined} */
  let card;
  /** @type {keyof typeof PROMPTS | undefined} */
  let tool;
  /** @type {Kind | undefined} */
  let kind;
  /** The values of a save that is on its way. @type {{ draft: SpawnDraft, values: Fields } | undefined} */
  let saved;
  let [mapId, waypoint, isBusy, lastRow] = [-1, 0, false, 0];
  /** @type {Fields} */
  const fresh = {};
  /** @type {WeakMap<SpawnDraft, number>} */
  const rowIds = new WeakMap();

  const [list, holder, npcBox] = [h("div", { class: "roll spawn-rows" }), h("div"), h("div")];
  const words = h("span");
  const prompt = h(
    "div",
    { class: "prompt", role: "status", hidden: true },
    words,
    button("Done", () => take(undefined)),
  );
  map.element.append(prompt);
  const showRows = steadyList(
    list,
    (row) => row.id,
    (/** @type {{ id: number, label: string, isChosen: boolean }} */ { id, label, isChosen }) =>
      button(label, () => choose(drafts.find((it) => rowIds.get(it) === id)), {
        "aria-pressed": String(isChosen),
      }),
  );

  function changed(atOnce = false) {
    const rows = drafts.map((draft) => {
      const { name, at, fields } = draft.spawn;
      const id = rowIds.get(draft) ?? ++lastRow;
      rowIds.set(draft, id);
      const label = `${fields.amount} × ${name} at ${at.join(", ")}${draft.isUnsaved ? " · not saved" : ""}`;
      return { id, label, isChosen: draft === chosen };
    });
    showRows(rows, { atOnce });
    card?.update();
    map.draw();
  }

  function drawCard() {
    const focused = holder.contains(document.activeElement) && document.activeElement;
    const host = { take, changed: () => changed(), save, remove, discard };
    card = chosen && kind && spawnCard(chosen, kind, host);
    const none = h(
      "section",
      { class: "card" },
      hint("Choose a spawn to change it, or drag it on the map."),
    );
    fill(holder, card?.element ?? none);
    if (focused) {
      const name = CSS.escape(focused.getAttribute("name") ?? "");
      /** @type {HTMLElement | undefined} */ (
        holder.querySelector(`[name="${name}"]`) ?? card?.element
      )?.focus();
    }
  }

  /** @param {SpawnDraft | undefined} draft */
  function choose(draft) {
    chosen = draft;
    take(undefined);
    drawCard();
    changed();
    if (draft) {
      map.reveal(draft.spawn.at);
      list.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    }
  }

  /** @param {typeof tool} next */
  function take(next, index = 0) {
    [tool, waypoint, prompt.hidden] = [next, index, !next];
    fill(words, next && PROMPTS[next]);
    fill(prompt.lastElementChild ?? words, next === "patrol" ? "Done" : "Cancel");
    if (next && chosen && next !== "place") {
      map.reveal(chosen.waypoints.at(next === "waypoint" ? index : -1) ?? chosen.spawn.at);
    }
    if (next) {
      map.focus();
    }
    map.draw();
  }

  /**
   * Makes one change at a time, and returns whether it went through.
   * @param {string} done
   * @param {() => Promise<Outcome>} request
   * @param {HTMLElement} [where] The card in which problems are shown.
   */
  async function change(done, request, where = card?.element ?? adding) {
    if (isBusy) {
      return false;
    }
    isBusy = true;
    try {
      showOutcome(done, await request());
      showProblems(where);
      return true;
    } catch (error) {
      saved = undefined;
      showProblems(where, error);
      return false;
    } finally {
      await map.readAgain().finally(() => {
        isBusy = false;
      });
    }
  }

  /** @param {SpawnDraft} draft */
  const pathOf = (draft) => `maps/${mapId}/spawns/${draft.spawn.key}`;

  async function save() {
    const draft = chosen;
    if (draft?.isUnsaved) {
      const values = structuredClone(draft.values);
      const isSaved = await change("Saved, and live", async () => {
        const outcome = await api(pathOf(draft), "PATCH", { fields: draft.edits });
        saved = { draft, values };
        return outcome;
      });
      if (isSaved && draft === chosen) {
        take(undefined);
      }
    }
  }

  async function remove() {
    const draft = chosen;
    if (draft) {
      await change("Removed, and live", async () => {
        const outcome = await api(pathOf(draft), "DELETE");
        dropDraft(mapId, draft);
        map.focus();
        return outcome;
      });
    }
  }

  function discard() {
    chosen?.rebase(chosen.spawn, chosen.values);
    choose(chosen);
  }

  /** @param {SpawnDraft} draft @param {Tile} at */
  async function move(draft, at) {
    if (await change("Moved, and live", () => api(pathOf(draft), "PATCH", { fields: { at } }))) {
      take(undefined);
    }
  }

  /** @param {Tile} at */
  async function place(at) {
    const fields = { map: mapId, ...fresh, at };
    if (await change("Placed, and live", () => api("spawns", "POST", { fields }), adding)) {
      choose(drafts.findLast((it) => same(it.spawn.at, at)));
    }
  }

  /** @param {number} index @param {Tile} tile */
  function setWaypoint(index, tile) {
    if (chosen) {
      chosen.waypoints = chosen.waypoints.toSpliced(index, 1, tile);
      changed();
    }
  }

  const adding = form(
    { class: "card", autocomplete: "off" },
    () => take("place"),
    h("h3", {}, "Spawns here"),
    list,
    h("div", { class: "placing" }, npcBox, h("button", {}, "Place")),
    h("div", { class: "general", role: "alert" }),
  );

  async function drawForms() {
    kind = await kindOf("spawn");
    const npc = fieldsOf(kind).filter(({ key }) => key === "npc");
    const field = npc.map((it) => ({ ...it, label: "Add a spawn of" }));
    fill(npcBox, controls({ values: fresh, path: "", changed() {} }, field));
    npcBox.querySelector("input")?.setAttribute("required", "");
    drawCard();
  }

  return {
    cards: [adding, holder],
    /** Call this as the panel is shown or hidden. @param {boolean} isShown */
    async toggle(isShown) {
      take(undefined);
      await (isShown && !kind && drawForms());
    },
    /** @param {MapGrid} grid */
    show(grid) {
      const [isOther, before] = [grid.id !== mapId, structuredClone(chosen?.values)];
      [mapId, drafts] = [grid.id, matchDrafts(grid)];
      for (const [index, spawn] of grid.spawns.entries()) {
        const draft = drafts[index];
        const values = draft?.values;
        draft?.rebase(spawn, draft === saved?.draft ? saved.values : undefined);
        // The card's controls hold the old values, which are kept unless any has changed.
        if (draft && values && same(values, draft.values)) {
          draft.values = values;
        }
      }
      saved = undefined;
      adding.classList.toggle("locked", Boolean(known.world.read_only) || mapId === 0);
      if (isOther || (chosen && !drafts.includes(chosen))) {
        choose(undefined);
      } else if (!same(before, chosen?.values)) {
        drawCard();
      }
      changed(isOther);
    },
    /** @returns {Plan} */
    plan: () => ({
      spawns: drafts.map((draft) => {
        const { at, name, npc_patrol } = draft.spawn;
        const patrol = draft.waypoints.length > 0 ? draft.waypoints : npc_patrol;
        return { at, name, patrol, isChosen: draft === chosen };
      }),
      waypoint: tool === "waypoint" ? chosen?.waypoints[waypoint] : undefined,
    }),
    /** Acts on a tile, and returns whether there was anything to do. @param {Tile} tile */
    pick(tile) {
      const here = drafts.filter((draft) => same(draft.spawn.at, tile));
      const isUsed = tool !== undefined || here.length > 0;
      if (tool === "place") {
        place(tile);
      } else if (tool === "move" && chosen) {
        move(chosen, tile);
      } else if (tool === "patrol") {
        setWaypoint(chosen?.waypoints.length ?? 0, tile);
      } else if (tool === "waypoint") {
        setWaypoint(waypoint, tile);
        take(undefined);
      } else {
        // Spawns that share a tile are chosen in turn.
        choose(here[here.indexOf(/** @type {SpawnDraft} */ (chosen)) + 1] ?? here[0]);
      }
      return isUsed;
    },
    /** @param {Tile} tile @returns {((to: Tile) => void) | undefined} */
    grab(tile) {
      const index = chosen?.waypoints.findLastIndex((it) => same(it, tile)) ?? -1;
      const draft = [chosen, ...drafts].find((it) => same(it?.spawn.at, tile));
      if (known.world.read_only) {
        return undefined;
      } else if (index >= 0) {
        return (to) => setWaypoint(index, to);
      }
      /** @param {Tile} to */
      function drop(to) {
        choose(draft);
        return draft && move(draft, to);
      }
      return draft && !tool ? drop : undefined;
    },
    /** @param {KeyboardEvent} event */
    press({ key, target, repeat }) {
      const isOnMap = target instanceof HTMLCanvasElement && !known.world.read_only && !repeat;
      if (key === "Escape" && tool) {
        take(undefined);
      } else if (isOnMap && chosen && tool === "patrol" && ["Delete", "Backspace"].includes(key)) {
        chosen.waypoints = chosen.waypoints.slice(0, -1);
        changed();
      } else if (isOnMap && !tool && key === "Delete") {
        remove();
      }
    },
  };
}
