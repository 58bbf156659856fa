// Signs in, draws the frame, and switches between screens.

/** @import { SignedIn, Status } from "../api" */
import { api, hasToken, known, located, Refusal, setToken } from "./api.js";
import { button, counted, fill, form, h, hint } from "./dom.js";
import { historyView } from "./history.js";
import { mapView } from "./map.js";
import { npcsView } from "./npcs.js";
import { overview } from "./overview.js";
import { playersView } from "./players.js";
import { stopRepeats } from "./repeats.js";
import { tablesView } from "./tables.js";
import { showOutcome, showError, toasts } from "./toast.js";
import { mayLeave } from "./unsaved.js";

/**
 * One of the page's screens.
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(subject: string) => Promise<void> | void} [open] It is called with the rest of the
 *   address, at first and whenever that changes.
 * @property {() => Promise<void>} [refresh] It is called after a reload, and as an event starts or
 *   ends.
 * @property {() => void} [tick] It is called when a new status has come.
 */

const STATUS_EVERY_MS = 1000;

/** @type {Map<string, [string, () => View]>} */
const SCREENS = new Map([
  ["npcs", ["NPCs", npcsView]],
  ["tables", ["Drop tables", tablesView]],
  ["map", ["Live map", mapView]],
  ["players", ["Players", playersView]],
  ["overview", ["Overview", overview]],
  ["history", ["History", historyView]],
]);

const main = h("main", { tabindex: -1 });
const banner = h("div", { role: "alert" });
const pulse = h("a", { class: "pulse", href: "#/overview" });
const links = [...SCREENS].map(([name, [label]]) => h("a", { href: `#/${name}` }, label));

/** @type {{ name: string, view: View } | undefined} */
let current;

const brand = () => h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "tilekeep");

function route() {
  const [, asked = "", subject = ""] = location.hash.split("/");
  const name = SCREENS.has(asked) ? asked : "npcs";
  const [label, create] = SCREENS.get(name) ?? ["NPCs", npcsView];
  if (current?.name !== name) {
    current = { name, view: create() };
    fill(main, current.view.element);
  }
  document.title = `${label} · tilekeep`;
  for (const link of links) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  return current.view.open?.(decodeURIComponent(subject));
}

/** @param {string} title @param {string[]} lines */
function setBanner(title, lines) {
  const text = [title, ...lines].join("");
  if (banner.textContent !== text) {
    banner.className = title ? "banner" : "";
    fill(
      banner,
      title && h("strong", {}, title),
      lines.map((line) => h("p", {}, line)),
    );
  }
}

async function poll() {
  /** @type {Status} */
  const status = await api("status");
  // An event changes the odds as a reload does.
  /** @param {Status | undefined} status */
  const version = (status) => JSON.stringify([status?.content, status?.events_on]);
  const isNew = version(status) !== version(known.status);
  if (isNew) {
    known.world = await api("world");
  }
  known.status = status;
  const title = "The files on disk have errors, so the world goes on as it was.";
  setBanner(status.problems.length > 0 ? title : "", status.problems.slice(0, 5).map(located));
  fill(pulse, `${counted(status.online.length, "player")} online`);
  current?.view.tick?.();
  if (isNew) {
    await current?.view.refresh?.();
  }
}

async function keepPolling() {
  try {
    await (document.hidden || !main.isConnected || poll());
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) {
      showSignIn("You have been signed out. Sign in again to go on; nothing typed here is lost.");
    } else {
      setBanner(`${error}`.replace("Error: ", ""), []);
    }
  }
  setTimeout(keepPolling, STATUS_EVERY_MS);
}

/** Signing in never loads the page again, since that would lose what is unsaved. */
function showSignIn(cause = "") {
  const input = h("input", { type: "password", id: "token", required: true });
  const signIn = () => {
    setToken(input.value.trim());
    return start();
  };
  const element = form(
    { class: "card sign-in" },
    signIn,
    brand(),
    h("label", { for: "token" }, "Admin token"),
    input,
    h("p", { class: "problem error", role: "alert" }, cause),
    h("button", { class: "primary" }, "Sign in"),
    hint("Follow the link that the server printed, or paste admin.token or the file admin-token."),
  );
  fill(document.body, element);
  input.focus();
}

function showFrame() {
  const reload = async () => showOutcome("Reloaded", await api("reload", "POST"));
  const signOut = () => {
    if (mayLeave("Sign out")) {
      setToken(null);
      location.reload();
    }
  };
  const header = h(
    "header",
    { class: "top" },
    brand(),
    h("nav", {}, links),
    pulse,
    !known.world.read_only && button("Reload files", reload),
    button("Sign out", signOut, { class: "quiet" }),
  );
  fill(document.body, header, banner, main, toasts);
  current = undefined;
  route();
}

/** Signs in with a link, whose secret is taken out of the address at once. */
async function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const [token, code] = [link.get("token"), link.get("code")];
  if (token || code) {
    const screen = new URLSearchParams(location.search).get("screen") ?? "npcs";
    history.replaceState(null, "", `${location.origin}${location.pathname}#/${screen}`);
    /** @type {SignedIn} */
    const traded = token ? { token } : await api("sign-in", "POST", { code });
    setToken(traded.token);
  }
}

async function start() {
  try {
    await followLink().catch((error) => hasToken() || Promise.reject(error));
    if (!hasToken()) {
      return showSignIn();
    }
    await poll();
    showFrame();
  } catch (error) {
    showSignIn(error instanceof Error ? error.message : "");
  }
}

window.addEventListener("unhandledrejection", (event) => showError(event.reason));
window.addEventListener("hashchange", () =>
  /^#(token|code)=/.test(location.hash) ? start() : main.isConnected && route(),
);
window.addEventListener("reloaded", poll);
// Another tab may have signed in.
window.addEventListener("storage", () => main.isConnected || start());
stopRepeats();
keepPolling();
start();
