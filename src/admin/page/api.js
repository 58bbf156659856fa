// Talks to the server, and holds what all screens share.

/** @import { Failure, Problem, Status, WorldSummary } from "../api" */

const TOKEN = "tilekeep-token";

const READ_MS = 15_000;
/** The server gives up on a request after 60 s. */
const WORK_MS = 65_000;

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
 * Tells whether the admin who is signed in may do what needs a command's level.
 * @param {string} command A command's own name, such as "reload".
 */
export const may = (command) => known.status.you.commands.includes(command);

/**
 * @param {string} path
 * @param {string} method
 * @param {object | undefined} body
 * @param {number} patienceMs
 */
async function send(path, method, body, patienceMs) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: {
      Authorization: `Bearer ${localStorage.getItem(TOKEN)}`,
      "Content-Type": "application/json",
    },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(patienceMs),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response || !answer) {
    throw new Refusal(0, { error: "the server is not answering" });
  }
  if (!response.ok) {
    throw new Refusal(response.status, answer);
  }
  return answer;
}

/**
 * Makes a request, and gives up on an answer that does not come. A screen that shows what it reads
 * uses `latest`.
 * @template T
 * @param {string} path
 * @param {string} method
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export function api(path, method = "GET", body = undefined) {
  return send(path, method, body, method === "GET" ? READ_MS : WORK_MS);
}

/**
 * Returns a function that reads a path and shows the answer. An answer or a failure is dropped if
 * something else has been asked for since, or if a later answer has been shown. With a body, the
 * request is a POST that changes nothing, such as a preview. With no path, nothing more is shown.
 * @template T
 * @param {(answer: T) => unknown} show
 * @returns {(path: string | null, body?: object) => Promise<void>}
 */
export function latest(show) {
  let [question, asked, outdated] = ["", 0, 0];
  return async (path, body) => {
    const [text, number] = [JSON.stringify([path, body]), ++asked];
    // Asking the same again drops nothing, or a slow server's answers would never be shown.
    if (text !== question) {
      [question, outdated] = [text, number - 1];
    }
    if (path === null) {
      return;
    }
    const read = body ? send(path, "POST", body, WORK_MS) : api(path);
    const answer = await read.catch((error) => number > outdated && Promise.reject(error));
    if (number > outdated) {
      outdated = number;
      await show(answer);
    }
  };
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
