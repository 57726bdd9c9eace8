/** Claude Code's hook input and output, which the other hosts have taken up with small changes. */
import * as v from "valibot";
import type { HookInput, Reply, Step } from "./hook-profile.ts";

/** Hosts change weekly, so a field that is empty or of another type counts as missing. */
export const Text = v.fallback(v.optional(v.pipe(v.string(), v.nonEmpty())), undefined);

export const ToolInput = v.fallback(v.object({ command: Text }), {});

const Input = () =>
  v.object({
    session_id: Text,
    cwd: Text,
    transcript_path: Text,
    source: Text,
    prompt: Text,
    tool_name: Text,
    tool_input: ToolInput,
    agent_id: Text,
    permission_mode: Text,
    notification_type: Text,
    error: Text,
  });

/** Notifications and failures each cover several steps. */
export function refine(step: Step, notification: string | undefined, error: string | undefined): Step | undefined {
  if (step === "halt") return error === "rate_limit" || error === "billing_error" ? "limit" : step;
  if (step !== "asking" || notification === undefined) return step;
  if (notification === "idle_prompt") return "halt";
  return /permission|elicitation_dialog/i.test(notification) ? step : undefined;
}

export function readInput(step: Step, json: unknown): HookInput {
  const input = v.parse(Input(), json);
  return {
    step: refine(step, input.notification_type, input.error),
    session: input.session_id,
    cwd: input.cwd,
    transcript: input.transcript_path,
    prompt: input.prompt,
    automatic: input.prompt?.trimStart().startsWith("<task-notification>"),
    tool: input.tool_name,
    command: input.tool_input.command,
    subagent: input.agent_id !== undefined,
    unchecked: input.permission_mode === undefined ? undefined : input.permission_mode === "bypassPermissions",
    failed: step === "halt" && input.error !== undefined,
    forgot: input.source === "compact" || input.source === "clear",
  };
}

export function writeReply(event: string, step: Step, { text }: Reply): unknown {
  if (step === "turn-end") return { decision: "block", reason: text };
  return { hookSpecificOutput: { hookEventName: event, additionalContext: text } };
}
