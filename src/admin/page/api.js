// Talks to the server, and holds what all screens share.

/** @import { Failure, Problem, Status, WorldSummary } from "../api" */

const TOKEN = "tilekeep-token";

export class Refusal extends Error {
  /**
   * @param {number} status The HTTP status, or 0 if the server did not answer.
   * @param {Failure} body
   */
  constructor(status, body) {
    // The first word is capitalised, unless it is a file's name.
    super(body.error.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()));
    this.status = status;
    this.problems = body.problems ?? [];
  }
}

/** The latest world and status. Both are set before any screen is shown. */
export const known = /** @type {{ world: WorldSummary, status: Status }} */ ({});

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) {
    localStorage.removeItem(TOKEN);
  } else {
    localStorage.setItem(TOKEN, token);
  }
}

/**
 * @template T
 * @param {string} path
 * @param {string} method
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function api(path, method = "GET", body = undefined) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: {
      Authorization: `Bearer ${localStorage.getItem(TOKEN)}`,
      "Content-Type": "application/json",
    },
    body: JSON.stringify(body),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok || !answer) {
    throw new Refusal(response?.status ?? 0, answer ?? { error: "the server is not answering" });
  }
  return answer;
}

/** @param {number} id */
export function mapName(id) {
  const name = id === 0 ? "Nirvana" : known.world.maps.find((map) => map.id === id)?.name;
  return name ? `${name} (${id})` : `Map ${id}`;
}

/** @param {Problem} problem */
export function located({ file, line, message }) {
  return `${file}${line ? `:${line}` : ""}: ${message}`;
}
