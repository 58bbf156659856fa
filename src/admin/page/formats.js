// How a value is shown in a box, and read from it. What cannot be read is sent as text, so that the
// server's own check says what is wrong with it.

/** @import { Field, Json } from "../api" */
import { namesOf } from "./names.js";

/**
 * `read` gets text that is not empty, and the value that the box started with.
 * @typedef {{ show(value: Json): string, read(text: string, old?: Json): Json }} Format
 */

/** Detects a number such as 2.000, which some write for two thousand. @param {string} text */
const isAmbiguous = (text) => /^[1-9]\d{0,2}[.,]\d{3}$/.test(text.trim());

/** @param {string} text */
const numberOrText = (text) =>
  /^[-+]?\d*\.?\d+$/.test(text.trim()) && !isAmbiguous(text) ? Number(text) : text.trim();

/** @param {string} text */
const wholeOrText = (text) =>
  numberOrText(
    /^\s*[-+]?[1-9]\d{0,2}([, ]\d{3})+\s*$/.test(text) ? text.replace(/[, ]/g, "") : text,
  );

/** @param {Json | undefined} value */
export const listOf = (value) =>
  Array.isArray(value) ? value : value === undefined ? [] : [value];

/** @param {string} text @param {string | RegExp} separator */
const partsOf = (text, separator) => text.split(separator).filter((part) => part.trim());

/** @type {Format} */
const TEXT = { show: String, read: (text) => text };

/** @type {Format} */
const WHOLE = { show: String, read: wholeOrText };

/** @type {Format} */
export const DECIMAL = {
  show: String,
  read: (text) => numberOrText(text.replace(/,(?!\d{3})/, ".")),
};

/** A chance, in which a bare number is a percentage. @type {Format} */
const CHANCE = {
  show: String,
  read(text) {
    const [, part, whole = ""] = /^(.*(?:\/|\sin\s))(.*)$/i.exec(text.trim()) ?? [];
    // The server would take 1/2.500 for two in five, and refuses a comma.
    const isUnclear = part?.endsWith("/") && isAmbiguous(whole);
    const fraction = part && `${part}${isUnclear ? whole.replace(".", ",") : whole}`;
    return (
      fraction ||
      text
        .trim()
        .replace(",", ".")
        .replace(/^[\d.]+$/, "$&%")
    );
  },
};

/** A number, a range such as 5-20, or a share. @type {Format} */
const AMOUNT = {
  show: (value) => listOf(value).join("-"),
  read(text) {
    const range = /^\s*(\d[\d, ]*)(?:-|–|to)\s*(\d[\d, ]*)$/.exec(text);
    return range ? range.slice(1).map(wholeOrText) : wholeOrText(text);
  },
};

/** @type {Format} */
const TILE = {
  show: (value) => listOf(value).join(", "),
  read: (text) => partsOf(text, /[,\s()[\]]/).map(numberOrText),
};

/** @type {Format} */
const WAYPOINTS = {
  show: (value) =>
    listOf(value)
      .map((point) => listOf(point).join(","))
      .join("; "),
  read: (text) => partsOf(text, ";").map((part) => TILE.read(part)),
};

/** @type {Format} */
const LINES = { show: (value) => listOf(value).join("\n"), read: (text) => partsOf(text, "\n") };

/** @type {Format} */
const WORD = {
  show: (value) => `${value}`.toLowerCase(),
  read: (text) => (["true", "false"].includes(text) ? text === "true" : numberOrText(text)),
};

/** @type {Format} */
const FLAG = { show: (value) => (value ? "yes" : "no"), read: (text) => /^\s*(y|t|1)/i.test(text) };

/** Names that are separated by commas. @param {Field} field @returns {Format} */
function nameList({ of, control }) {
  return {
    show: (value) => listOf(value).map(namesOf(of).show).join(", "),
    read(text, old) {
      const names = namesOf(of);
      const values = names.split(text).map((part) => {
        const kept = listOf(old).find((value) => names.show(value) === part);
        return kept ?? (control === "ids" ? names.idOf(part) : names.read(part));
      });
      return control === "one_or_more" && values.length === 1 ? (values[0] ?? "") : values;
    },
  };
}

/** @param {Field} field @returns {Format} */
export function formatOf(field) {
  /** @type {Format} */
  const name = {
    show: (value) => namesOf(field.of).show(value),
    read: (text) => namesOf(field.of).read(text),
  };
  /** @type {Format} */
  const count = {
    show: (value) => `${Array.isArray(value) ? value.length : value}`,
    read: TEXT.read,
  };
  /** @type {Record<Field["control"], Format>} */
  const formats = {
    text: TEXT,
    number: field.has_decimals ? DECIMAL : WHOLE,
    chance: CHANCE,
    amount: AMOUNT,
    flag: FLAG,
    choice: WORD,
    name,
    names: nameList(field),
    one_or_more: nameList(field),
    ids: nameList(field),
    lines: LINES,
    tile: TILE,
    waypoints: WAYPOINTS,
    rows: count,
    group: { show: JSON.stringify, read: TEXT.read },
  };
  return formats[field.control];
}
