// An entry as it is being edited. A draft outlasts its editor, so closing one loses nothing.

/** @import { Entry, Fields, Kind, Merged, Saved } from "../api" */
import { api, ask, Refusal } from "./api.js";
import { showOutcome } from "./toast.js";

/** Writes a value with its keys sorted, since their order means nothing. @param {unknown} value */
const canonical = (value) =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );

/** @param {unknown} a @param {unknown} b */
export const same = (a, b) => canonical(a) === canonical(b);

/** @param {Fields} old @param {Fields} now */
const changedKeys = (old, now) =>
  Object.keys({ ...old, ...now }).filter((key) => !same(old[key], now[key]));

/** Returns the keys that differ, with null for a removed one. @param {Fields} old @param {Fields} now @returns {Fields} */
export const editsOf = (old, now) =>
  Object.fromEntries(changedKeys(old, now).map((key) => [key, now[key] ?? null]));

/**
 * A twin takes the id of one that is deleted. Their count is 0 while it is not known.
 * @param {Entry} seen
 * @param {Entry} now
 */
const isUnchanged = (seen, now) =>
  same(seen.fields, now.fields) && [0, now.namesakes].includes(seen.namesakes);

/** @param {unknown} error @param {...number} statuses */
const hasStatus = (error, ...statuses) =>
  error instanceof Refusal && statuses.includes(error.status);

/** @param {Kind} kind @param {string | number} [id] A new entry has none. */
export const pathOf = ({ route }, id) =>
  id === undefined ? `new/${route}` : `${route}/${encodeURIComponent(id)}`;

/** The draft of every entry that has been opened, by path. @type {Map<string, Draft>} */
export const drafts = new Map();

export class Draft {
  /** Values that the form has taken out of `fields`, and may put back. @type {Fields} */
  setAside = {};
  /** Whether someone else has deleted the entry, or changed what it is known by. */
  isGone = false;
  /** Tells the editor of a change, with the old values of the keys that it must draw again. */
  onchange = (/** @type {Fields} */ _replaced) => {};
  /** @type {Set<string>} */
  #clashes = new Set();
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {Kind} kind @param {Entry} [entry] The server's version. A new entry has none. */
  constructor(kind, entry) {
    this.kind = kind;
    /** @type {string | number | undefined} */
    this.id = entry?.id;
    /** The edits start from this. @type {Entry} */
    this.entry = entry ?? {
      id: "",
      file: "",
      version: "",
      fields: kind.starts_with,
      namesakes: 0,
      loot: [],
      problems: [],
    };
    /** The form changes these fields in place. */
    this.fields = structuredClone(this.entry.fields);
    drafts.set(this.path, this);
  }

  get path() {
    return pathOf(this.kind, this.id);
  }

  get isNew() {
    return this.id === undefined;
  }

  get title() {
    const { noun } = this.kind;
    const nameless = "npc" in this.entry.fields ? `${noun} ${this.id}` : "(no name)";
    return this.isNew ? `New ${noun}` : `${this.entry.fields.name || nameless}`;
  }

  /** Returns what a preview or a save sends. */
  get edits() {
    return editsOf(this.isNew ? {} : this.entry.fields, this.fields);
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
    this.#take(
      winner === "theirs" ? { ...this.fields, [key]: this.entry.fields[key] } : this.fields,
    );
  }

  discard() {
    this.#clashes.clear();
    for (const key of Object.keys(this.setAside)) {
      delete this.setAside[key];
    }
    this.#take(this.entry.fields);
    return this.follow();
  }

  /** Takes in a change made elsewhere, unless there are edits here. */
  follow() {
    return this.#inTurn(async () => {
      await (this.isNew || this.isUnsaved || this.#catchUp());
    });
  }

  /** Saves the edits. Whatever is typed while the save is on its way stays as an edit. */
  save() {
    return this.#inTurn(async () => {
      const sent = structuredClone(this.fields);
      if (this.isNew) {
        await this.#saved(
          sent,
          await api(this.kind.route, "POST", { fields: sent }),
          "Added, and live",
        );
      } else if (this.isUnsaved && this.clashes.length === 0) {
        await this.#change(sent);
      }
    });
  }

  /** Deletes the entry, unless someone else has changed it since it was shown. */
  delete() {
    return this.#inTurn(async () => {
      const seen = this.entry;
      await this.#catchUp();
      if (!this.isGone) {
        if (!isUnchanged(seen, this.entry)) {
          throw new Error("Someone else has just changed this, so it was not deleted.");
        }
        const path = `${this.path}?version=${this.entry.version}`;
        showOutcome("Deleted, and live", await api(path, "DELETE"));
      }
      drafts.delete(this.path);
    });
  }

  /** A version covers a whole file, so this merges and tries again until it has the latest. @param {Fields} sent */
  async #change(sent) {
    let [entry, fields] = [this.entry, sent];
    for (;;) {
      try {
        const edit = { version: entry.version, fields: editsOf(entry.fields, fields) };
        /** @type {Saved} */
        const saved = await api(this.path, "PATCH", edit);
        const changes =
          saved.changes.length > 0 ? saved.changes : ["It was already as you have it."];
        return await this.#saved(sent, { ...saved, changes }, "Saved, and live");
      } catch (error) {
        const merged = hasStatus(error, 409) && (await this.#merge(sent));
        if (merged && merged.entry.version !== entry.version && merged.clashes.length === 0) {
          ({ entry, fields } = merged);
          continue;
        }
        // The form must show the other edit, if that is part of the trouble.
        if (hasStatus(error, 404, 409) || (hasStatus(error, 422) && entry !== this.entry)) {
          await this.#catchUp();
        }
        if (this.clashes.length === 0) {
          throw error;
        }
        return;
      }
    }
  }

  /** @param {Fields} sent @param {Saved} saved @param {string} title */
  async #saved(sent, saved, title) {
    this.entry = { ...this.entry, fields: sent, namesakes: 0 };
    this.#clashes.clear();
    drafts.delete(this.path);
    this.id = saved.id ?? this.id;
    drafts.set(this.path, this);
    showOutcome(title, saved);
    this.onchange({});
    // The save is done, and the next one catches up if this cannot.
    await this.#catchUp().catch(() => {});
  }

  /** Applies `fields` to the entry as it is now. @param {Fields} fields @returns {Promise<Merged>} */
  #merge(fields) {
    const namesakes = this.entry.namesakes || null;
    return ask(`${this.path}/merge`, { base: this.entry.fields, fields, namesakes });
  }

  /** Loads the server's version, and keeps the edits on top of it. */
  async #catchUp() {
    /** @type {Entry | undefined} */
    const entry = await api(this.path).catch((error) =>
      hasStatus(error, 404) ? undefined : Promise.reject(error),
    );
    this.isGone = !entry;
    if (!entry || !this.isUnsaved || isUnchanged(this.entry, entry)) {
      const fields = entry && !this.isUnsaved ? entry.fields : this.fields;
      this.entry = entry ?? this.entry;
      return this.#take(fields);
    }
    for (;;) {
      const sent = structuredClone(this.fields);
      const merged = await this.#merge(sent);
      if (same(sent, this.fields)) {
        this.entry = merged.entry;
        this.#clashes = new Set([...this.#clashes, ...merged.clashes]);
        return this.#take(merged.fields);
      }
    }
  }

  /** Takes in only the keys that differ, since the form holds the rows of the rest. @param {Fields} fields */
  #take(fields) {
    const keys = changedKeys(this.fields, fields);
    const replaced = Object.fromEntries(keys.map((key) => [key, this.fields[key]]));
    for (const key of keys) {
      this.fields[key] = structuredClone(fields[key]);
      if (fields[key] === undefined) {
        delete this.fields[key];
      }
    }
    this.onchange(replaced);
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

/** Returns the draft of an entry, which is up to date unless it has edits. @param {Kind} kind @param {string | number} id */
export async function draftOf(kind, id) {
  const kept = drafts.get(pathOf(kind, id));
  if (kept) {
    await (kept.isUnsaved || kept.follow());
    return kept;
  }
  /** @type {Entry} */
  const entry = await api(pathOf(kind, id));
  return drafts.get(pathOf(kind, entry.id)) ?? new Draft(kind, entry);
}

/**
 * Returns the draft of a kind's new entry.
 * @param {Kind} kind
 * @param {Fields} [fields] With these, the draft starts afresh.
 */
export function newDraft(kind, fields) {
  const draft = (!fields && drafts.get(pathOf(kind))) || new Draft(kind);
  draft.fields = fields ?? draft.fields;
  return draft;
}
