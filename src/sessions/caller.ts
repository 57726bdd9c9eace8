import { safeParse } from "valibot";
import { env } from "../env.ts";
import { UsageError } from "../errors.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { Name } from "../hub/names.ts";
import { quoted } from "../text/escape.ts";

export function parseName(typed: string, source: string): string {
  const result = safeParse(Name, typed);
  if (!result.success) throw new UsageError(`bad ${source} ${quoted(typed)}: ${result.issues[0].message}`);
  return result.output;
}

/** Who is running this command. */
export async function whoAmI(hub: Hub, as: string | undefined): Promise<Actor> {
  if (as !== undefined) return { name: parseName(as, "--as") };
  const variable = env("BELAY_AS");
  return (await import("./infer.ts")).inferCaller(hub, () => variable && parseName(variable, "BELAY_AS"));
}
