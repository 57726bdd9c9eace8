import { loadConfig } from "../config/load.ts";
import { BelayError, errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { every } from "../time.ts";
import type { LocalHub } from "./local/local-hub.ts";

const lookMs = 1_000;

/** Local commands read the config afresh each time, so one that stays keeps up too. A broken one changes nothing. */
export function followConfig(hub: LocalHub, repeat = (look: () => void) => every(lookMs, look)): Disposable {
  let told: string | undefined;
  const cancel = repeat(async () => {
    try {
      hub.config = await loadConfig();
      told = undefined;
    } catch (error) {
      if (told === errorMessage(error)) return;
      told = errorMessage(error);
      await log.warn(`keeping the config as it was: ${told}`, error instanceof BelayError ? error.hint : undefined);
    }
  });
  return { [Symbol.dispose]: cancel };
}
