import { safeParse } from "valibot";
import { env } from "../env.ts";
import { UsageError } from "../errors.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { Name } from "../hub/names.ts";
import { quoted } from "../text/escape.ts";

function named(typed: string, source: string): Actor {
  const result = safeParse(Name, typed);
  if (!result.success) throw new UsageError(`bad ${source} ${quoted(typed)}: ${result.issues[0].message}`);
  return { name: result.output };
}

/** Who is running this command. */
export async function whoAmI(hub: Hub, as: string | undefined): Promise<Actor> {
  if (as !== undefined) return named(as, "--as");
  const bound = await hub.identify([]);
  if (bound) return { name: bound };
  const variable = env("BELAY_AS");
  if (variable) return named(variable, "BELAY_AS");
  const names = (await hub.who()).map(({ name }) => name);
  const known = names.length > 0 ? `. The names here: ${names.slice(0, 20).join(", ")}` : "";
  throw new UsageError("cannot tell who you are", { hint: `add --as NAME, or set BELAY_AS${known}` });
}
