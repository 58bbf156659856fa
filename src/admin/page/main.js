// Draws the frame, follows the server's status, and switches between screens.

/** @import { Status } from "../api" */
import { api, isUnanswered, known, located, may, requests, send, storedToken } from "./api.js";
import { checksView } from "./checks.js";
import { button, counted, fill, h, redrawn } from "./dom.js";
import { historyView } from "./history.js";
import { ledgerView } from "./ledger.js";
import { mapView } from "./map.js";
import { overview } from "./overview.js";
import { playersView } from "./players.js";
import { questsView } from "./quests.js";
import { stopRepeats } from "./repeats.js";
import { brand, followLink, showSignIn, signOut } from "./sign-in.js";
import { showOutcome, showError, toasts } from "./toast.js";
import { worldView } from "./world.js";

/**
 * One of the page's screens.
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(subject: string) => Promise<void> | void} [open] It is called with the rest of the
 *   address, at first and whenever that changes.
 * @property {() => Promise<void>} [refresh] It is called after a reload, as an event starts or
 *   ends, and after a read has had no answer.
 * @property {() => void} [tick] It is called when a new status has come.
 */

const STATUS_EVERY_MS = 1000;
/** The page says that the server is not answering once a status is this late. */
const SILENT_MS = 2500;
const STATUS_PATIENCE_MS = 6000;

const SIGNED_OUT = "You have been signed out. Sign in again to go on; nothing typed here is lost.";

/**
 * Each screen's label and maker, and the command whose level it needs.
 * @type {Map<string, [label: string, create: () => View, command?: string]>}
 */
const SCREENS = new Map([
  ["npcs", ["World", worldView, "odds"]],
  ["quests", ["Quests", questsView, "odds"]],
  ["map", ["Live map", mapView, "player"]],
  ["checks", ["Checks", checksView, "reload"]],
  ["players", ["Players", playersView, "player"]],
  ["ledger", ["Ledger", ledgerView, "inventory"]],
  ["overview", ["Overview", overview]],
  ["history", ["History", historyView, "reload"]],
]);

const main = h("main", { tabindex: -1 });
const [header, offer, banner] = [
  h("header", { class: "top" }),
  h("div"),
  h("div", { role: "alert" }),
];
const trouble = h("div", { class: "trouble", role: "alert" });
const pulse = h("a", { class: "pulse", href: "#/overview" });

/** @type {{ name: string, view: View, hasFailedToOpen?: boolean } | undefined} */
let current;
let isSilent = false;

const allowedScreens = () => [...SCREENS].filter(([, [, , command]]) => !command || may(command));

async function route() {
  const [, asked = "", subject = ""] = location.hash.split("/");
  const screens = allowedScreens();
  const [name, [label, create]] = screens.find(([name]) => name === asked) ??
    screens[0] ?? ["overview", ["Overview", overview]];
  if (current?.name !== name) {
    current = { name, view: create() };
    fill(main, current.view.element);
  }
  document.title = `${label} · tilekeep`;
  for (const link of header.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  }
  header.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  const opened = current;
  try {
    opened.hasFailedToOpen = false;
    await opened.view.open?.(name === asked ? decodeURIComponent(subject) : "");
  } catch (error) {
    opened.hasFailedToOpen = isUnanswered(error);
    throw error;
  }
}

const showProblems = redrawn(banner, (/** @type {string[]} */ lines) => {
  banner.className = lines.length > 0 ? "banner" : "";
  const title = "The files on disk have errors, so the world goes on as it was.";
  return [lines.length > 0 && h("strong", {}, title), ...lines.map((line) => h("p", {}, line))];
});

const showTroubles = redrawn(trouble, (/** @type {(string | false)[]} */ lines) =>
  lines.map((line) => line && h("p", {}, line)),
);

/** This notice floats, since one that pushed the screen down would move rows under the pointer. */
function showTrouble() {
  document.body.classList.toggle("silent", isSilent);
  showTroubles([
    isSilent
      ? "The server is not answering. What you see may be out of date."
      : Boolean(known.status?.paused) && "The database is behind, so play is paused.",
    requests.waiting > 0 && "Waiting for the server's answer. Nothing will be sent twice.",
  ]);
}

/** @param {boolean} value */
function setSilent(value) {
  isSilent = value;
  showTrouble();
}

/** Draws all that depends on who is signed in, and on whether the world can be edited. */
function showFrame() {
  const { you, starter_folder } = known.status;
  const reload = async () => showOutcome("Reloaded", await api("reload", "POST"));
  const write = async () => showOutcome("Ready to edit", await api("write-starter", "POST"));
  const level = `admin ${you.level}${you.restrained ? ", muted or frozen" : ""}`;
  fill(
    header,
    brand(),
    h(
      "nav",
      {},
      allowedScreens().map(([name, [label]]) => h("a", { href: `#/${name}` }, label)),
    ),
    pulse,
    !known.world.read_only && button("Reload files", reload),
    you.name !== null &&
      h("span", { class: "you" }, you.name, " ", h("span", { class: "tag" }, level)),
    button("Sign out", signOut, { class: "quiet" }),
  );
  offer.className = starter_folder ? "offer" : "";
  fill(
    offer,
    starter_folder && [
      h(
        "p",
        {},
        "This is the built-in starter world. To edit it, write its files to ",
        h("code", {}, starter_folder),
        ".",
      ),
      button("Write the files", write, { class: "primary" }),
    ],
  );
  if (!main.isConnected) {
    fill(document.body, header, offer, banner, main, trouble, toasts);
  }
  current = undefined;
  route();
}

/** Takes every trace of the world off the page, but for the unsaved edits in memory. */
function clear(cause = "") {
  current = undefined;
  fill(main);
  fill(toasts);
  showSignIn(poll, cause);
}

async function readStatus() {
  const token = storedToken();
  if (token === null) {
    return main.isConnected && clear(SIGNED_OUT);
  }
  /** @type {Status} */
  const status = await send("status", { patienceMs: STATUS_PATIENCE_MS });
  /** @param {(status: Status) => unknown} part */
  const hasChanged = (part) =>
    !main.isConnected || JSON.stringify(part(status)) !== JSON.stringify(part(known.status));
  const isNewFrame = hasChanged((status) => [status.you, status.starter_folder]);
  // An event changes the odds as a reload does.
  const isNewWorld = hasChanged((status) => [status.content, status.events_on]);
  if (isNewFrame || isNewWorld) {
    known.world = await send("world");
  }
  if (token !== storedToken()) {
    return;
  }
  const mustReadAgain = isNewWorld || requests.missedARead;
  [known.status, requests.missedARead] = [status, false];
  setSilent(false);
  showProblems(status.problems.slice(0, 5).map(located));
  fill(pulse, `${counted(status.online.length, "player")} online`);
  if (isNewFrame || current?.hasFailedToOpen) {
    showFrame();
  } else {
    current?.view.tick?.();
    // The next status does not wait for a screen's slow reads.
    void (mustReadAgain && current?.view.refresh?.());
  }
}

let lastPoll = Promise.resolve();

/** Reads the status. Polls take turns, so that an older status never replaces a newer one. */
function poll() {
  lastPoll = lastPoll.then(async () => {
    const watchdog = setTimeout(() => setSilent(true), SILENT_MS);
    try {
      await readStatus();
    } catch (error) {
      if (isUnanswered(error)) {
        setSilent(true);
      } else {
        showError(error);
      }
    }
    clearTimeout(watchdog);
  });
  return lastPoll;
}

async function keepPolling() {
  await (document.hidden || poll());
  setTimeout(keepPolling, STATUS_EVERY_MS);
}

/** A link that no longer works leaves an admin who is signed in where they were. */
async function start(hashBefore = "") {
  const cause = await followLink(hashBefore).catch((error) => error.message);
  if (storedToken() === null) {
    return clear(cause);
  }
  await poll();
}

window.addEventListener("unhandledrejection", (event) => showError(event.reason));
window.addEventListener("hashchange", ({ oldURL }) =>
  /^#(token|code)=/.test(location.hash) ? start(new URL(oldURL).hash) : main.isConnected && route(),
);
window.addEventListener("reloaded", poll);
window.addEventListener("waiting", showTrouble);
window.addEventListener("signed-out", () => clear(SIGNED_OUT));
// Another tab has signed in or out. This works in a hidden tab too.
window.addEventListener("storage", () =>
  storedToken() === null ? main.isConnected && clear(SIGNED_OUT) : poll(),
);
document.addEventListener("visibilitychange", () => document.hidden || poll());
document.body.append(trouble);
stopRepeats();
start().finally(keepPolling);
