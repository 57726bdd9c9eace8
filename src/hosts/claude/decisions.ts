import { env } from "../../env.ts";
import { hasFlag } from "../../process/flags.ts";
import { tailOf } from "../../runtime/long-file.ts";
import type { ByHook, Runner } from "../decision-profile.ts";
import { readStatusFile } from "./status.ts";

/** Enough for the results of the calls that ended beside it. */
const tailBytes = 1024 * 1024;

/** In the background its answer is dropped, and with no terminal of its own it shows nothing while a hook runs. */
function hasDialog({ args, process }: Runner): boolean {
  const kind = readStatusFile(process.pid)?.kind ?? env("CLAUDE_CODE_SESSION_KIND") ?? "interactive";
  const isTerminal = (env("CLAUDE_CODE_ENTRYPOINT") ?? "cli") === "cli";
  return kind === "interactive" && isTerminal && !hasFlag(args, "--bg", "--background");
}

const refusal = (id: string) => `A person refused this through Belay (request ${id})`;

export const claudeDecisions: ByHook = {
  by: "hook",
  // A subagent's dialog can be hidden while a hook waits, and leaving plan mode takes a choice that no hook can make.
  mayWait: ({ subagent, call }, runner) =>
    !subagent && call?.tool !== "ExitPlanMode" && runner !== undefined && hasDialog(runner),
  reply({ id, answer, reason }) {
    const message = reason ? `${refusal(id)}: ${reason}` : refusal(id);
    const decision = answer === "approve" ? { behavior: "allow" } : { behavior: "deny", message };
    return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
  },
  tookRefusal: ({ transcript }, id) => tailOf(transcript, tailBytes).includes(refusal(id)),
};
