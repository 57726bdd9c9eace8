import type { HookInput } from "../hosts/hook-profile.ts";
import { isWatchdogPrompt } from "../pane/lines.ts";
import { markerLead, ownPromptPrefix } from "../sessions/markers.ts";

/** A restarted agent needs only the gist of its task. */
const taskCharactersMax = 8000;

/** Whether a person wrote the prompt, rather than a wake, a monitor or the watchdog. */
export function isPersonal({ step, prompt = "", automatic }: HookInput): boolean {
  const own = prompt.trimStart().startsWith(ownPromptPrefix) || prompt.includes(markerLead);
  return step === "prompt" && !automatic && !own && !isWatchdogPrompt(prompt);
}

export function taskOf(input: HookInput): { task?: string } {
  return input.prompt && isPersonal(input) ? { task: input.prompt.slice(0, taskCharactersMax).toWellFormed() } : {};
}
