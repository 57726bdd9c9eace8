import type { LocalHub } from "../hub/local/local-hub.ts";
import { openLocalHub } from "../hub/open.ts";
import { Tokens } from "./tokens.ts";

/** Tokens and the server belong to the machine that has the store, whatever BELAY_URL says. */
export async function withTokens<Result>(use: (tokens: Tokens, hub: LocalHub) => Promise<Result>): Promise<Result> {
  const hub = await openLocalHub();
  try {
    const tokens = await Tokens.open(hub);
    try {
      return await use(tokens, hub);
    } finally {
      tokens.close();
    }
  } finally {
    await hub.close();
  }
}
