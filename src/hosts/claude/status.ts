import * as v from "valibot";
import { orUndefined } from "../../errors.ts";
import { readText } from "../../runtime/files.ts";
import { claudeHome } from "./home.ts";

const StatusFile = v.object({
  sessionId: v.optional(v.string()),
  procStart: v.optional(v.union([v.string(), v.number()])),
  status: v.optional(v.string(), ""),
});

/**
 * What the Claude with this pid says of itself. A killed one leaves its file behind, for whichever process gets that
 * pid next. A file that is being written, or whose form has changed, says nothing.
 */
export function readStatusFile(pid: number, variables?: NodeJS.Dict<string>) {
  return orUndefined(() => {
    const text = readText(`${claudeHome(variables)}/sessions/${pid}.json`);
    return text === undefined ? undefined : v.parse(StatusFile, JSON.parse(text));
  });
}
