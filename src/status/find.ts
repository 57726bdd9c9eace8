import { UnknownError } from "../errors.ts";
import { sameName } from "../hub/names.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import type { Teammate } from "./teammate.ts";

export function findTeammate(team: Teammate[], name: string): Teammate {
  const found = team.find((member) => sameName(member.name, name));
  if (found) return found;
  const near = didYouMean(
    name,
    team.map((member) => member.name),
  );
  throw new UnknownError(`no member is named ${quoted(name)}`, { hint: `${near}See: belay status` });
}
