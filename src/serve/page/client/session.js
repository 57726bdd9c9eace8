/** Signing in. The token travels in a header that the page adds itself, so no other site can make the browser send it. */
import { byId, say } from "./dom.js";
import { recall, remember } from "./storage.js";

/** @param {string} text A link, its fragment, or a bare token. */
const tokenIn = (text) => text.trim().replace(/^.*#token=/, "");

/** @param {string} token */
const wellFormed = (token) => /^[\x21-\x7e]+$/.test(token);

/** The token in the address, which is then taken out of it, or else the one kept from before. */
export function findToken() {
  if (location.hash.startsWith("#token=")) {
    remember("token", tokenIn(location.hash));
    history.replaceState(null, "", "#/");
  }
  const token = recall("token");
  return token !== undefined && wellFormed(token) ? token : undefined;
}

/** @param {string} [why] */
export function showSignIn(why) {
  byId("app").hidden = true;
  byId("connection").hidden = true;
  byId("sign-in").hidden = false;
  say(byId("sign-in-why"), why);
  document.title = "Signed out · Belay";
  byId("token").focus();
}

/** Every change of token loads the page afresh, so that nothing of one name's is left in front of another. */
export function startSession() {
  addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
  // Signing in or out in one tab does so in all.
  addEventListener("storage", ({ key }) => key === "belay:token" && location.reload());
  byId("sign-out").addEventListener("click", () => {
    remember("token", undefined);
    location.reload();
  });
  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    const token = tokenIn(byId("token", HTMLInputElement).value);
    if (wellFormed(token)) location.replace(`#token=${token}`);
    else say(byId("sign-in-why"), "That is not a token.");
  });
}
