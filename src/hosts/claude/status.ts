import * as v from "valibot";
import { modifiedAt } from "#runtime/modified";
import { orUndefined } from "../../errors.ts";
import { readEnviron } from "../../process/read.ts";
import { readText } from "../../runtime/files.ts";
import { claudeHome } from "./home.ts";

const StatusFile = v.object({
  sessionId: v.optional(v.string()),
  procStart: v.optional(v.union([v.string(), v.number()])),
  kind: v.optional(v.string()),
  status: v.optional(v.string(), ""),
});

/**
 * What the Claude with this pid says of itself. A killed one leaves its file behind, for whichever process gets that
 * pid next. A file that is being written, or whose form has changed, says nothing.
 */
export function readStatusFile(pid: number) {
  return orUndefined(() => {
    const variables = readEnviron(pid);
    const path = `${claudeHome(variables && Object.fromEntries(variables))}/sessions/${pid}.json`;
    // The time first, so that the text is at least that new.
    const [at, text] = [modifiedAt(path), readText(path)];
    return text === undefined ? undefined : { ...v.parse(StatusFile, JSON.parse(text)), modifiedAt: at };
  });
}
