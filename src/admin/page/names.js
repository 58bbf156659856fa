// The names of the world's things: showing an id by its name, reading a name, and suggesting some.

/** @import { Json, WorldSummary } from "../api" */
import { known } from "./api.js";
import { fill, h } from "./dom.js";

const SUGGESTIONS = 40;

/** @param {string} name */
const lower = (name) => name.trim().toLowerCase();

/** @param {(string | { id?: number, name: string })[]} list */
function indexed(list) {
  const things = list.map((it) => (typeof it === "string" ? { name: it } : it));
  const hasIds = things.some((it) => it.id !== undefined);
  const bearers = Map.groupBy(things, (it) => lower(it.name));
  // A thing whose name is shared, or could be taken for an id, is labelled with its id too.
  const labels = new Map(
    things.map(({ id, name }) => {
      const isPlain = bearers.get(lower(name))?.length === 1 && !/^\s*$|(^|#)\d+$/.test(name);
      return [id ?? name, isPlain || !hasIds ? name : `${name} #${id}`.trim()];
    }),
  );
  /** @param {string} text */
  function read(text) {
    const id = hasIds && /(?:^|#)(\d+)$/.exec(text.trim());
    return id ? Number(id[1]) : text.trim();
  }
  /** @param {string} text */
  const isName = (text) => bearers.has(lower(text.replace(/#\d+\s*$/, "")));
  return {
    labels: [...labels.values()],
    /** @param {Json} value */
    show: (value) => (typeof value === "number" && labels.get(value)) || String(value),
    read,
    /** @param {string} text */
    idOf(text) {
      const [only, other] = bearers.get(lower(text)) ?? [];
      return (other || typeof read(text) === "number" ? undefined : only?.id) ?? read(text);
    },
    /** Splits text at the commas that are not part of a name. @param {string} text */
    split(text) {
      const [parts, names] = [text.split(","), /** @type {string[]} */ ([])];
      while (parts.length > 0) {
        const length = [4, 3, 2].find((length) => isName(parts.slice(0, length).join(",")));
        names.push(
          parts
            .splice(0, length ?? 1)
            .join(",")
            .trim(),
        );
      }
      return names.filter(Boolean);
    },
  };
}

/** @type {WeakMap<object, ReturnType<typeof indexed>>} */
const indexes = new WeakMap();

/** @param {string | null} of A list of the world's summary, such as "items". */
export function namesOf(of) {
  const list = /** @type {string[]} */ (known.world[/** @type {keyof WorldSummary} */ (of)] ?? []);
  const index = indexes.get(list) ?? indexed(list);
  indexes.set(list, index);
  return index;
}

/** All boxes share this list, which holds only the best matches for the one that has the focus. */
const suggestions = h("datalist", { id: "suggestions" });

/**
 * @param {HTMLInputElement} input
 * @param {string} of
 * @param {boolean} isList Whether the box holds several names, of which the last is being typed.
 */
export function suggestNames(input, of, isList) {
  function suggest() {
    const before = (isList && /^.*,\s*/.exec(input.value)?.[0]) || "";
    const typed = lower(input.value.slice(before.length));
    const found = namesOf(of).labels.filter((label) => lower(label).includes(typed));
    const { first = [], rest = [] } = Object.groupBy(found, (label) =>
      lower(label).startsWith(typed) ? "first" : "rest",
    );
    const best = [...first, ...rest].slice(0, SUGGESTIONS);
    fill(
      suggestions,
      best.map((label) => h("option", { value: before + label })),
    );
    if (!suggestions.isConnected) {
      document.body.append(suggestions);
    }
  }
  input.setAttribute("list", suggestions.id);
  input.addEventListener("focus", suggest);
  input.addEventListener("input", suggest);
}
