import type { LocalHub } from "../hub/local/local-hub.ts";
import { withLocalHub } from "../hub/open.ts";
import { Tokens } from "./tokens.ts";

export function withTokens<Result>(use: (tokens: Tokens, hub: LocalHub) => Promise<Result>): Promise<Result> {
  return withLocalHub(async (hub) => {
    const tokens = await Tokens.open(hub);
    try {
      return await use(tokens, hub);
    } finally {
      tokens.close();
    }
  });
}
