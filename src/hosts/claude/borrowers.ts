import { env } from "../../env.ts";

/**
 * The other program that has run this hook of Claude's, if one has. Either may be started from the other's shell, and
 * inherit its variables, so a variable counts only together with the input.
 */
export function borrower(json: unknown): string | undefined {
  const input = Object(json);
  const has = (field: string) => Object.hasOwn(input, field);
  const isIn = (variable: string) =>
    env(variable) !== undefined && env(variable) === (input.session_id ?? input.sessionId);
  if (has("cursor_version")) return "Cursor";
  if (isIn("GROK_SESSION_ID")) return "grok";
  if (isIn("CLAUDE_CODE_SESSION_ID")) return undefined;
  // Claude sends no time. VS Code's chat does, and has nothing else to tell it by.
  if (has("timestamp")) return env("COPILOT_CLI") ? "copilot" : "another program";
  // Those that run Claude's hooks give them its project folder, and none of its other variables.
  const imitates = env("CLAUDE_PROJECT_DIR") && !env("CLAUDE_CODE_SESSION_ID") && !env("CLAUDE_CODE_ENTRYPOINT");
  return imitates || has("hookEventName") || has("sessionId") ? "another program" : undefined;
}
