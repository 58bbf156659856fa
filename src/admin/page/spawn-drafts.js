// The edits of spawns that have not been saved. They outlast the map, and follow others' edits.

/** @import { Fields, MapGrid, MapSpawn } from "../api" */
/** @import { Tile } from "./viewport.js" */
import { mapName } from "./api.js";
import { editsOf, same } from "./drafts.js";
import { showError } from "./toast.js";
import { watchUnsaved } from "./unsaved.js";

export class SpawnDraft {
  /** The keys that somebody else has changed too, since they were edited here. @type {string[]} */
  clashes = [];

  /** @param {MapSpawn} spawn */
  constructor(spawn) {
    this.spawn = spawn;
    /** The card changes these in place. */
    this.values = structuredClone(spawn.fields);
  }

  get edits() {
    return editsOf(this.spawn.fields, this.values);
  }

  get isUnsaved() {
    return !same(this.spawn.fields, this.values);
  }

  get waypoints() {
    return /** @type {Tile[]} */ (this.values.patrol ?? []);
  }

  set waypoints(tiles) {
    this.values.patrol = tiles;
    if (tiles.length === 0) {
      delete this.values.patrol;
    }
  }

  /**
   * Applies the edits to a newer version of the spawn.
   * @param {MapSpawn} spawn
   * @param {Fields} base The values from which the edits count.
   */
  rebase(spawn, base = this.spawn.fields) {
    const [mine, theirs] = [editsOf(base, this.values), editsOf(this.spawn.fields, spawn.fields)];
    const isOwn = base !== this.spawn.fields;
    const all = Object.entries({ ...structuredClone(spawn.fields), ...mine });
    const clashes = Object.keys(mine).filter(
      (key) => key in theirs && !same(mine[key], theirs[key]),
    );
    this.clashes = isOwn ? [] : [...new Set([...this.clashes, ...clashes])];
    [this.spawn, this.values] = [spawn, Object.fromEntries(all.filter(([, it]) => it !== null))];
  }
}

/** The drafts of each map's spawns, in the map's order. @type {Map<number, SpawnDraft[]>} */
const draftsByMap = new Map();

watchUnsaved(() =>
  [...draftsByMap].flatMap(([map, drafts]) =>
    drafts
      .filter((it) => it.isUnsaved)
      .map((it) => `your edits of a ${it.spawn.name} spawn on ${mapName(map)}`),
  ),
);

/**
 * Gives each of a map's spawns the draft that it had. A spawn has no id, so it is known by its
 * key, or else its NPC and tile, or else its NPC alone.
 * @param {MapGrid} grid
 */
export function matchDrafts({ id, spawns }) {
  const old = new Set(draftsByMap.get(id));
  /** @type {SpawnDraft[]} */
  const drafts = [];
  /** @type {((spawn: MapSpawn) => unknown)[]} */
  const likenesses = [(it) => it.key, (it) => `${it.npc} ${it.at}`, (it) => it.npc];
  for (const likeness of likenesses) {
    for (const [index, spawn] of spawns.entries()) {
      const draft = !drafts[index] && [...old].find((it) => likeness(it.spawn) === likeness(spawn));
      if (draft) {
        old.delete(draft);
        drafts[index] = draft;
      }
    }
  }
  const lost = [...old].find((draft) => draft.isUnsaved);
  if (lost) {
    showError(`The ${lost.spawn.name} spawn that you were editing has been removed.`);
  }
  const all = spawns.map((spawn, index) => drafts[index] ?? new SpawnDraft(spawn));
  draftsByMap.set(id, all);
  return all;
}

/**
 * Drops the draft of a spawn that has been removed, so that it does not pass to one that is like it.
 * @param {number} map
 * @param {SpawnDraft} draft
 */
export function dropDraft(map, draft) {
  draftsByMap.set(map, draftsByMap.get(map)?.filter((it) => it !== draft) ?? []);
}
