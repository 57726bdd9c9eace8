import { loadConfig } from "../../config/load.ts";

/** `guarded`: this release's setup has run in the project. An upgrade alone refuses nothing. */
export async function guardMode(guarded: boolean): Promise<"warn" | "stop" | "off"> {
  return (await loadConfig()).files?.guard ?? (guarded ? "warn" : "off");
}
