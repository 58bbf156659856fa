// A quest's script as it is being edited. The draft outlasts its editor.

/** @import { MergedScript, Outcome, QuestScript, ScriptReading } from "../api" */
import { api, ask, known, Refusal } from "./api.js";
import { showOutcome } from "./toast.js";
import { watchUnsaved } from "./unsaved.js";

/** @param {number} id */
const template = (id) => `// An NPC of type "quest" whose behavior is ${id} gives this quest.
main
{
    questname "New quest"
}

state Begin
{
    desc   "Talk to the giver"
    action AddNpcText(${id}, "Will you help me, [name]?")
    action AddNpcInput(${id}, 1, "Yes.")
    action AddNpcInput(${id}, 2, "Not now.")

    rule   InputNpc(1) goto Reward
    rule   InputNpc(2) Reset()
}

state Reward
{
    action GiveExp(10)
    action End()
}
`;

/** The draft of every quest that has been opened, by id. @type {Map<number, ScriptDraft>} */
export const scriptDrafts = new Map();

watchUnsaved(() =>
  [...scriptDrafts.values()]
    .filter((it) => it.isUnsaved)
    .map((it) => `your script of quest ${it.id}`),
);

export class ScriptDraft {
  /** What the server made of the text when it last saw it. @type {ScriptReading} */
  reading = { name: "New quest", states: [], problems: [] };
  /** Tells the editor that the text or the saved script has changed. */
  onchange = () => {};
  /** Whether the last save found that somebody else had changed the same lines. */
  hasClashed = false;
  file = "";
  /** The script from which the edit started. A new quest has none. @type {string | undefined} */
  #base;
  #version = "";
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {number} id */
  constructor(id) {
    this.id = id;
    this.path = `quests/${id}`;
    this.text = template(id);
  }

  get isNew() {
    return this.#base === undefined;
  }

  get isUnsaved() {
    return this.text !== this.#base;
  }

  /** @param {QuestScript} saved */
  take({ file, version, script, reading }) {
    [this.file, this.#version, this.#base, this.reading] = [file, version, script, reading];
    [this.text, this.hasClashed] = [script, false];
    this.onchange();
  }

  discard() {
    [this.text, this.hasClashed] = [this.#base ?? this.text, false];
    this.onchange();
    return this.follow();
  }

  /** Takes in a change made elsewhere, unless there are edits here. */
  follow() {
    return this.#inTurn(async () => {
      /** @type {QuestScript | false} */
      const saved = !this.isUnsaved && (await api(this.path));
      if (saved && !this.isUnsaved) {
        this.take(saved);
      }
    });
  }

  /** Saves the text, merged with what others have saved. What is typed meanwhile stays an edit. */
  save() {
    return this.#inTurn(async () => {
      this.hasClashed = false;
      const firstBase = this.#base;
      while (this.isUnsaved && !this.hasClashed) {
        const script = this.text;
        try {
          /** @type {Outcome} */
          const outcome = await (this.isNew
            ? api("quests", "POST", { id: this.id, script })
            : api(this.path, "PATCH", { version: this.#version, script }));
          if (this.#base !== firstBase && !this.isNew) {
            outcome.notes.push("your edit was merged with one that somebody else had saved");
          }
          this.#base = script;
          this.onchange();
          return showOutcome("Saved, and live", outcome);
        } catch (error) {
          await this.#recover(error);
        }
      }
    }).then(() => this.follow());
  }

  /**
   * Brings the text up to date after a refused save, or else throws the refusal again. This also
   * finds that an earlier save, whose answer was lost, has gone through.
   * @param {unknown} error
   */
  async #recover(error) {
    const status = error instanceof Refusal && error.status;
    if (status === 404 && !this.isNew) {
      // Somebody has removed the quest, so saving adds it again.
      this.#base = undefined;
      return;
    }
    if (status !== 409) {
      throw error;
    }
    const script = this.text;
    /** @type {MergedScript} */
    const merged = await ask(`${this.path}/merge`, { base: this.#base ?? "", script }).catch(() =>
      Promise.reject(error),
    );
    if (merged.version === this.#version) {
      throw error;
    }
    if (script === this.text) {
      [this.text, this.#base, this.#version] = [merged.script, merged.saved, merged.version];
      this.hasClashed = merged.clashes;
      this.onchange();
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

/** Returns the draft of a quest, which is a new one if the world has no such quest. @param {number} id */
export async function scriptDraftOf(id) {
  const kept = scriptDrafts.get(id);
  if (kept?.isUnsaved) {
    return kept;
  }
  /** @type {QuestScript | undefined} */
  const saved = await api(`quests/${id}`).catch((error) =>
    error.status === 404 && !known.world.read_only ? undefined : Promise.reject(error),
  );
  let draft = scriptDrafts.get(id);
  if (!draft?.isUnsaved) {
    draft = new ScriptDraft(id);
    if (saved) {
      draft.take(saved);
    }
    scriptDrafts.set(id, draft);
  }
  return draft;
}
