// An entry as it is being edited. A draft outlasts its editor, so closing one loses nothing.

/** @import { Entry, Fields, Json, Outcome } from "../api" */
import { api, Refusal } from "./api.js";
import { showOutcome } from "./toast.js";

/** Writes a value with its keys sorted, since their order means nothing. @param {unknown} value */
const canonical = (value) =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => canonical(a) === canonical(b);

/** @param {Fields} old @param {Fields} now */
const changedKeys = (old, now) =>
  Object.keys({ ...old, ...now }).filter((key) => !same(old[key], now[key]));

/**
 * Joins two edits of a list, if one of them only added rows at its end.
 * @param {Json | undefined} base
 * @param {Json | undefined} mine
 * @param {Json | undefined} theirs
 */
function joined(base = [], mine = [], theirs = []) {
  if (!Array.isArray(base) || !Array.isArray(mine) || !Array.isArray(theirs)) {
    return undefined;
  }
  /** @param {Json[]} list @param {Json[]} longer */
  const withRowsOf = (list, longer) => {
    const added = longer.slice(base.length);
    const isLonger = same(longer.slice(0, base.length), base);
    const lacked = added.filter((row) => !list.some((other) => same(row, other)));
    return isLonger ? [...list, ...lacked] : undefined;
  };
  return withRowsOf(theirs, mine) ?? withRowsOf(mine, theirs);
}

/** The draft of every entry that has been opened, by path. @type {Map<string, Draft>} */
export const drafts = new Map();

export class Draft {
  /** Values that the form has taken out of `fields`, and may put back. @type {Fields} */
  setAside = {};
  /** The reason why the last save was refused, if the entry had changed on the server. */
  outdated = "";
  /** Tells the editor of a change, with the keys whose values it must draw again. */
  onchange = (/** @type {string[]} */ _keys) => {};
  /** @type {Set<string>} */
  #clashes = new Set();
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {string} path @param {Entry} entry The server's version, which the edits start from. */
  constructor(path, entry) {
    this.path = path;
    this.entry = entry;
    /** The form changes these fields in place. */
    this.fields = structuredClone(entry.fields);
  }

  /**
   * Returns the keys that differ from the entry's, with null for a removed key.
   * @returns {Fields}
   */
  get edits() {
    const keys = changedKeys(this.entry.fields, this.fields);
    return Object.fromEntries(keys.map((key) => [key, this.fields[key] ?? null]));
  }

  get isUnsaved() {
    return !same(this.entry.fields, this.fields);
  }

  /** Returns the keys that someone else changed too. Nothing is saved until each is settled. */
  get clashes() {
    return Object.keys(this.edits).filter((key) => this.#clashes.has(key));
  }

  /** @param {string} key @param {"mine" | "theirs"} winner */
  answer(key, winner) {
    this.#clashes.delete(key);
    if (winner === "theirs") {
      this.#take(key, this.entry.fields[key]);
    }
    this.onchange(winner === "theirs" ? [key] : []);
  }

  discard() {
    this.fields = structuredClone(this.entry.fields);
    [this.setAside, this.outdated] = [{}, ""];
    this.#clashes.clear();
    this.onchange(Object.keys(this.fields));
    return this.follow();
  }

  /** Takes in a change made elsewhere, unless there are edits here. */
  follow() {
    return this.#inTurn(async () => {
      /** @type {Entry | false} */
      const fresh = !this.isUnsaved && (await api(this.path));
      if (fresh && !same(fresh, this.entry)) {
        this.#rebase(fresh);
      }
    });
  }

  /** Loads the server's version, and applies the edits on top of it. */
  loadAgain() {
    return this.#inTurn(async () => this.#rebase(await api(this.path)));
  }

  /** Saves the edits. Whatever is typed while the save is on its way stays as an edit. */
  save() {
    return this.#inTurn(async () => {
      if (!this.isUnsaved || this.clashes.length > 0) {
        return;
      }
      this.outdated = "";
      const sent = structuredClone(this.fields);
      const outcome = await this.#send(structuredClone(this.edits));
      this.entry = { ...this.entry, fields: sent };
      this.#clashes.clear();
      showOutcome("Saved, and live", outcome);
      this.onchange([]);
      this.#rebase(await api(this.path));
    });
  }

  /**
   * Sends edits. A version covers a whole file, so it tries again if only another entry changed.
   * @param {Fields} fields
   * @returns {Promise<Outcome>}
   */
  async #send(fields) {
    try {
      return await api(this.path, "PATCH", { version: this.entry.version, fields });
    } catch (error) {
      /** @type {Entry | false} */
      const fresh = error instanceof Refusal && error.status === 409 && (await api(this.path));
      if (!fresh || fresh.version === this.entry.version) {
        throw error;
      }
      if (!same(fresh.fields, this.entry.fields)) {
        this.outdated = /** @type {Refusal} */ (error).message;
        throw error;
      }
      this.entry = fresh;
      return this.#send(fields);
    }
  }

  /**
   * Takes in only the keys that the server has changed, since the form holds the rows of the rest.
   * @param {Entry} fresh
   */
  #rebase(fresh) {
    const [base, theirs, taken] = [this.entry.fields, fresh.fields, /** @type {string[]} */ ([])];
    for (const key of changedKeys(base, theirs)) {
      const mine = this.fields[key];
      if (same(mine, theirs[key])) {
        continue;
      }
      const isEdited = !same(mine, base[key]);
      const value = isEdited ? joined(base[key], mine, theirs[key]) : theirs[key];
      if (!isEdited || value) {
        this.#take(key, value);
        taken.push(key);
      } else {
        this.#clashes.add(key);
      }
    }
    [this.entry, this.outdated] = [fresh, ""];
    this.onchange(taken);
  }

  /** @param {string} key @param {Json | undefined} value */
  #take(key, value) {
    if (value === undefined) {
      delete this.fields[key];
    } else {
      this.fields[key] = structuredClone(value);
    }
  }

  /**
   * Requests take turns, so that no late answer undoes a newer one.
   * @param {() => Promise<void>} work
   */
  #inTurn(work) {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}

/** Returns the draft of an entry, which is up to date unless it has edits. @param {string} path */
export async function draftOf(path) {
  const kept = drafts.get(path);
  if (kept) {
    await (kept.isUnsaved || kept.follow());
    return kept;
  }
  /** @type {Entry} */
  const entry = await api(path);
  const draft = drafts.get(path) ?? new Draft(path, entry);
  drafts.set(path, draft);
  return draft;
}
