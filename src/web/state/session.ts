/** Signing in and out. Every change of token loads the page afresh, so that nothing of one name's is left for another. */
import { signal } from "@preact/signals";
import { request, token } from "./api.ts";
import { forgetAll, remember, stored } from "./storage.ts";
import { toast } from "./toasts.ts";

const checkMs = 10_000;

/** Why the form is shown. */
export const signInTrouble = signal<string>();

/** From a link, its fragment, or a bare token. */
const tokenIn = (text: string) => text.trim().replace(/^.*#token=/, "");

const isWellFormed = (text: string) => /^[\x21-\x7e]+$/.test(text);

async function isAccepted(offered: string): Promise<boolean> {
  if (!isWellFormed(offered)) return false;
  return request("v1/me", { signal: AbortSignal.timeout(checkMs) }, offered).then(Boolean, () => false);
}

/** Takes the token in the address. It replaces a sign-in only once the hub has accepted it. */
export async function signIn(): Promise<boolean> {
  addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
  window.addEventListener("storage", ({ key }) => key === "belay:token" && location.reload());
  if (location.hash.startsWith("#token=")) {
    const offered = tokenIn(location.hash);
    history.replaceState(null, "", "#/");
    const kept = stored.value.token;
    if (kept && kept !== offered && !(await isAccepted(offered)))
      toast("The hub did not accept that link, so your sign-in was kept.");
    else remember("token", offered);
  }
  const found = stored.value.token;
  if (found && isWellFormed(found)) token.value = found;
  return token.value !== undefined;
}

export function signInWith(typed: string): void {
  if (isWellFormed(tokenIn(typed))) location.replace(`#token=${tokenIn(typed)}`);
  else signInTrouble.value = "That is not a token.";
}

export function expire(): void {
  token.value = undefined;
  signInTrouble.value =
    "This sign-in is not valid: it was revoked, or it was a plain link whose server has stopped. Any drafts are kept.";
}

export function signOut(): void {
  forgetAll();
  location.reload();
}
