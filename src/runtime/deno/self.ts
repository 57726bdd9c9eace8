import { fileURLToPath } from "node:url";

/** The argv that runs this same Belay again, by absolute path. */
export function selfCommand(): [string, ...string[]] {
  return [process.execPath, "run", "-A", fileURLToPath(new URL("../../main.ts", import.meta.url))];
}
