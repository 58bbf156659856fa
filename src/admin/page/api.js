// Talks to the server, and holds what all screens share.

/** @import { Failure, KeptAnswer, Problem, Status, WorldSummary } from "../api" */

const TOKEN = "tilekeep-token";

const READ_MS = 15_000;
/** The server gives up on a request after 60 s. */
const WORK_MS = 65_000;

/** The page asks after a change this often, for as long as it has no answer. */
const ASK_EVERY_MS = 1000;
/** It gives up on a change of which the server has said nothing for this long. */
const LOST_MS = 20_000;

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

/** What the frame must know of requests. The event "waiting" says that `waiting` has changed. */
export const requests = {
  /** The number of changes whose answer is overdue. */
  waiting: 0,
  /** Whether a read has had no answer, so that the screen must read again. */
  missedARead: false,
};

/** Returns the admin token, or that of an account's sign-in. All tabs share it. */
export const storedToken = () => localStorage.getItem(TOKEN);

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
 * Tells whether the admin may kick or ban somebody of this admin level.
 * @param {number} level
 */
export const outranks = (level) => known.status.you.level > level;

/**
 * Sends one request, and gives up on an answer that does not come. Screens use the functions below.
 * @template T
 * @param {string} path
 * @param {{ method?: string, body?: object, patienceMs?: number, token?: string | null, key?: string }} options
 * @returns {Promise<T>}
 */
export async function send(path, options = {}) {
  const { method = "GET", body, patienceMs = READ_MS, token = storedToken(), key } = options;
  const response = await fetch(`api/${path}`, {
    method,
    headers: {
      Authorization: `Bearer ${token}`,
      "Content-Type": "application/json",
      ...(key && { "Idempotency-Key": key }),
    },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(patienceMs),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response || !answer || response.status === 408) {
    throw new Refusal(0, { error: "the server is not answering" });
  }
  // A late refusal of an old token must not end a newer sign-in.
  if (response.status === 401 && token !== null && token === storedToken()) {
    setToken(null);
    window.dispatchEvent(new Event("signed-out"));
  }
  if (!response.ok) {
    throw new Refusal(response.status, answer);
  }
  return answer;
}

/** @param {unknown} error */
export const isUnanswered = (error) => error instanceof Refusal && error.status === 0;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {number} by */
function countWaiting(by) {
  requests.waiting += by;
  window.dispatchEvent(new Event("waiting"));
}

/**
 * The key of each change whose outcome is not known. If the admin makes that change again, it has
 * the same key, and the server carries out only the first to arrive.
 * @type {Map<string, string>}
 */
const unsettled = new Map();

/**
 * Sends a change once. If its answer is late or lost, the server is asked what came of it.
 * @param {string} path
 * @param {string} method
 * @param {object | undefined} body
 */
async function change(path, method, body) {
  const text = JSON.stringify([method, path, body]);
  const key = unsettled.get(text) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unsettled.set(text, key);
  let [isOnItsWay, isSettled] = [true, false];

  /** @type {Promise<() => unknown>} */
  const direct = new Promise((resolve) =>
    send(path, { method, body, key, patienceMs: WORK_MS }).then(
      (answer) => resolve(() => answer),
      (error) => {
        isOnItsWay = false;
        return isUnanswered(error) || resolve(() => Promise.reject(error));
      },
    ),
  );

  async function askAfterIt() {
    for (let heardAt = Date.now(); !isSettled && Date.now() - heardAt < LOST_MS; ) {
      const mayYetArrive = isOnItsWay;
      try {
        /** @type {KeptAnswer} */
        const { status, body } = await send(`answers/${key}`, { patienceMs: 5 * ASK_EVERY_MS });
        if (status !== null) {
          const failure = status >= 400 && new Refusal(status, /** @type {Failure} */ (body));
          return () => (failure ? Promise.reject(failure) : body);
        }
        heardAt = Date.now();
      } catch (error) {
        if (!isUnanswered(error) && !mayYetArrive) {
          break;
        }
      }
      await sleep(ASK_EVERY_MS);
    }
  }

  let outcome = await Promise.race([direct, sleep(ASK_EVERY_MS).then(() => undefined)]);
  if (!outcome) {
    countWaiting(1);
    outcome = await Promise.race([direct, askAfterIt()]);
    isSettled = true;
    countWaiting(-1);
  }
  if (!outcome) {
    const error = "no answer came, so it is not known whether that was done; check, then try again";
    throw new Refusal(504, { error });
  }
  unsettled.delete(text);
  return outcome();
}

/**
 * Reads, or makes a change. A screen that shows what it reads uses `latest`.
 * @template T
 * @param {string} path
 * @param {string} method
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export function api(path, method = "GET", body = undefined) {
  return /** @type {Promise<T>} */ (method === "GET" ? ask(path) : change(path, method, body));
}

/**
 * Makes a request that changes nothing. With a body it is a POST, such as a preview.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function ask(path, body) {
  try {
    return await send(path, body && { method: "POST", body, patienceMs: WORK_MS });
  } catch (error) {
    requests.missedARead ||= !body && isUnanswered(error);
    throw error;
  }
}

/**
 * Returns a function that reads a path and shows the answer. An answer or a failure is dropped if
 * something else has been asked for since, or if a later answer has been shown. It takes what
 * `ask` does. With no path, nothing more is shown.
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
    const answer = await ask(path, body).catch(
      (error) => number > outdated && Promise.reject(error),
    );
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
