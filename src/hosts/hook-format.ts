/** Claude Code's hook input and output, which the other hosts have taken up with small changes. */
import * as v from "valibot";
import type { HookInput, Reply, Step } from "./hook-profile.ts";

/** Hosts change weekly, so a field that is empty or of another type counts as missing. */
export const Text = v.fallback(v.optional(v.pipe(v.string(), v.nonEmpty())), undefined);

/** Enough to tell two calls apart, and to show a person what one is about. */
const textCharactersMax = 300;

const shortened = (text: string | undefined) => text?.slice(0, textCharactersMax).toWellFormed();

/** What a tool was given: its command if it has one, and otherwise what stands for it. */
export function readToolInput(given: unknown): { command?: string; input?: string } {
  const { command, file_path } = Object(given);
  if (typeof command === "string" && command) return { command, input: shortened(command) };
  const text = typeof file_path === "string" ? file_path : JSON.stringify(given ?? {});
  return { input: text === "{}" ? undefined : shortened(text) };
}

const Input = () =>
  v.object({
    session_id: Text,
    cwd: Text,
    transcript_path: Text,
    source: Text,
    prompt: Text,
    tool_name: Text,
    tool_use_id: Text,
    tool_input: v.optional(v.unknown()),
    agent_id: Text,
    permission_mode: Text,
    notification_type: Text,
    error: Text,
    error_details: Text,
    last_assistant_message: Text,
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
  const { command, input: given } = readToolInput(input.tool_input);
  const failed = step === "halt" && input.error !== undefined;
  return {
    step: refine(step, input.notification_type, input.error),
    session: input.session_id,
    cwd: input.cwd,
    transcript: input.transcript_path,
    prompt: input.prompt,
    automatic: input.prompt?.trimStart().startsWith("<task-notification>"),
    call: { id: input.tool_use_id, tool: input.tool_name, input: given, subagent: input.agent_id },
    command,
    reminder: input.notification_type !== undefined,
    subagent: input.agent_id !== undefined,
    unchecked: input.permission_mode === undefined ? undefined : input.permission_mode === "bypassPermissions",
    // After an error, the last message is the one that the host shows for it.
    cause: failed ? shortened(input.last_assistant_message ?? input.error_details ?? input.error) : undefined,
    forgot: input.source === "compact" || input.source === "clear",
  };
}

export function writeReply(event: string, step: Step, { text }: Reply): unknown {
  if (step === "turn-end") return { decision: "block", reason: text };
  return { hookSpecificOutput: { hookEventName: event, additionalContext: text } };
}
