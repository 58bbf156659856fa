// Signs in with an account, the token or a link, and signs out. Signing in never loads the page
// again, since that would lose what is unsaved.

/** @import { SignedIn } from "../api" */
import { known, send, setToken, storedToken } from "./api.js";
import { fill, form, h, hint } from "./dom.js";
import { mayLeave } from "./unsaved.js";

export const brand = () => h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "tilekeep");

/**
 * @param {object} proof
 * @returns {Promise<SignedIn>}
 */
const trade = (proof) => send("sign-in", { method: "POST", body: proof, token: null });

/** @param {string | null} token */
const endOnTheServer = (token) => send("sign-out", { method: "POST", token, patienceMs: 3000 });

/** Keeps a token only if the server takes it, so a bad one signs nobody out. @param {string} token */
async function adopt(token) {
  await send("status", { token });
  const old = storedToken();
  setToken(token);
  if (old !== null && old !== token) {
    // The old sign-in may have ended already.
    endOnTheServer(old).catch(() => {});
  }
}

/** Signs in with the link in the address, if there is one. Its secret is taken out at once. */
export async function followLink(hashBefore = "") {
  const link = new URLSearchParams(location.hash.slice(1));
  const [token, code] = [link.get("token"), link.get("code")];
  if (token || code) {
    const screen = new URLSearchParams(location.search).get("screen");
    const hash = screen ? `#/${screen}` : hashBefore;
    history.replaceState(null, "", `${location.origin}${location.pathname}${hash}`);
    await adopt(token || (await trade({ code })).token);
  }
}

/**
 * Replaces the whole page with the forms for signing in.
 * @param {() => unknown} done
 * @param {string} cause
 */
export function showSignIn(done, cause = "") {
  const problem = h("p", { class: "problem error", role: "alert" }, cause);
  /** @param {string} id @param {string} type @param {string} autocomplete */
  const box = (id, type, autocomplete) =>
    h("input", { id, name: id, type, autocomplete, required: true, autocapitalize: "none" });
  const account = box("account", "text", "username");
  const password = box("password", "password", "current-password");
  const token = box("token", "password", "off");

  /** @param {HTMLInputElement} secret @param {() => Promise<string> | string} obtain */
  const submitting = (secret, obtain) => async () => {
    fill(problem);
    try {
      await adopt(await obtain());
    } catch (error) {
      fill(problem, error instanceof Error && error.message);
      return secret.select();
    }
    await done();
  };
  const withPassword = async () =>
    (await trade({ account: account.value, password: password.value })).token;
  const element = h(
    "main",
    { class: "card sign-in" },
    brand(),
    problem,
    form(
      {},
      submitting(password, withPassword),
      h("label", { for: "account" }, "Account"),
      account,
      h("label", { for: "password" }, "Password"),
      password,
      h("button", { class: "primary" }, "Sign in"),
      hint("Use the game account that has your admin character."),
    ),
    form(
      {},
      // No token has other characters, and a header cannot carry them all.
      submitting(token, () => token.value.trim().replace(/[^!-~]/g, "?")),
      h("label", { for: "token" }, "Admin token"),
      h("div", { class: "toolbar" }, token, h("button", {}, "Use token")),
      hint("The owner can follow the link that the server printed, or paste the file admin-token."),
    ),
  );
  fill(document.body, element);
  document.title = "Sign in · tilekeep";
  (known.status?.you.name === null ? token : account).focus();
}

export async function signOut() {
  if (mayLeave("Sign out")) {
    // A server that does not answer must not keep the secret in this browser.
    const token = storedToken();
    await endOnTheServer(token).catch(() => {});
    setToken(null);
    location.reload();
  }
}
