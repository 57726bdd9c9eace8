/** Claude Code's hook input and output, which the other hosts have taken up with small changes. */
import * as v from "valibot";
import type { HookInput, Reply, Step, ToolCall } from "./hook-profile.ts";

/** Hosts change weekly, so a field that is empty or of another type counts as missing. */
export const Text = v.fallback(v.optional(v.pipe(v.string(), v.nonEmpty())), undefined);

/** Enough to tell two calls apart, and to show a person what one is about. */
const textCharactersMax = 300;

const shortened = (text: string | undefined) => text?.slice(0, textCharactersMax).toWellFormed();

/** A person must see all that they approve. Past this, which is a script of a thousand lines, the text says that it is cut. */
export const detailCharactersMax = 65_536;

function whole(text: string): string {
  const more = text.length - detailCharactersMax;
  return more > 0 ? `${text.slice(0, detailCharactersMax).toWellFormed()}… [cut: ${more} more characters]` : text;
}

function questionsIn(questions: unknown): string | undefined {
  if (!Array.isArray(questions)) return undefined;
  const lines = questions.map(Object).flatMap(({ question, options }) => {
    const labels = Array.isArray(options) ? options.map((option) => Object(option).label).join(" / ") : "";
    return typeof question === "string" ? question + (labels && ` (${labels})`) : [];
  });
  return lines.join("\n") || undefined;
}

/**
 * What a tool was given: its command if it has one, and otherwise what stands for it. The fields of an MCP tool mean
 * what its server likes, so none of them stands for the rest.
 */
export function readToolInput(given: unknown, asking = false, tool = ""): { command?: string } & ToolCall {
  const fields = tool.startsWith("mcp_") ? {} : Object(given);
  const { command: typed, file_path, filePath, filepath, questions, dangerouslyDisableSandbox } = fields;
  const command = typeof typed === "string" && typed ? typed : undefined;
  const [file, asked] = [file_path ?? filePath ?? filepath, questionsIn(questions)];
  const text = command ?? asked ?? (typeof file === "string" ? file : JSON.stringify(given ?? {}));
  if (text === "{}") return {};
  const question = asked !== undefined || undefined;
  const [input, told] = [shortened(text), dangerouslyDisableSandbox ? `(outside the sandbox) ${text}` : text];
  return { command, input, detail: (asking || question) && told !== input ? whole(told) : undefined, question };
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
    prompt_response: Text,
  });

/** Notifications and failures each cover several steps. */
function refine(step: Step, notification: string | undefined, error: string | undefined): Step | undefined {
  if (step === "halt") return error === "rate_limit" || error === "billing_error" ? "limit" : step;
  if (step !== "asking" || notification === undefined) return step;
  if (notification === "idle_prompt") return "halt";
  return /permission|elicitation_dialog/i.test(notification) ? step : undefined;
}

export function readInput(step: Step, json: unknown): HookInput {
  const input = v.parse(Input(), json);
  const { command, ...given } = readToolInput(input.tool_input, step === "asking", input.tool_name);
  const failed = step === "halt" && input.error !== undefined;
  return {
    step: refine(step, input.notification_type, input.error),
    session: input.session_id,
    cwd: input.cwd,
    transcript: input.transcript_path,
    prompt: input.prompt,
    automatic: input.prompt?.trimStart().startsWith("<task-notification>"),
    call: { id: input.tool_use_id, tool: input.tool_name, ...given, subagent: input.agent_id },
    given: input.tool_input,
    command,
    reminder: input.notification_type !== undefined,
    subagent: input.agent_id !== undefined,
    unchecked: input.permission_mode === undefined ? undefined : input.permission_mode === "bypassPermissions",
    // After an error, the last message is the one that the host shows for it.
    cause: failed ? shortened(input.last_assistant_message ?? input.error_details ?? input.error) : undefined,
    said: input.last_assistant_message ?? input.prompt_response,
    forgot: step === "compacted" || input.source === "compact" || input.source === "clear",
  };
}

export function writeReply(event: string, step: Step, { text }: Reply): unknown {
  if (step === "turn-end") return { decision: "block", reason: text };
  return { hookSpecificOutput: { hookEventName: event, additionalContext: text } };
}

/** For a host that turns `<` and `>` into entities but leaves `&`, so that nothing would tell `<` from a written `&lt;`. */
export const withoutAngles = (text: string) => text.replaceAll("<", "\\u003c").replaceAll(">", "\\u003e");

/** Such hosts leave alone what puts off a turn's end. */
export function writeReplyWithoutAngles(event: string, step: Step, { text }: Reply): unknown {
  return writeReply(event, step, { text: step === "turn-end" ? text : text && withoutAngles(text) });
}

export function writeRefusal(event: string, reason: string): unknown {
  return { hookSpecificOutput: { hookEventName: event, permissionDecision: "deny", permissionDecisionReason: reason } };
}
