import { env } from "../env.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { Name } from "../hub/names.ts";
import { parseTyped } from "../text/values.ts";

export function parseName(typed: string, source: string): string {
  return parseTyped(Name, typed, source);
}

/** Who is running this command. */
export async function whoAmI(hub: Hub, as: string | undefined): Promise<Actor> {
  if (as !== undefined) return { name: parseName(as, "--as") };
  const variable = env("BELAY_AS");
  return (await import("./infer.ts")).inferCaller(hub, () => variable && parseName(variable, "BELAY_AS"));
}
