/** How a person's answer to a request for approval gets into a host. */
import type { Process } from "../process/source.ts";
import type { HookInput } from "./hook-profile.ts";
import type { HostSession } from "./wake-profile.ts";

export type Answer = "approve" | "deny";

/** The longest that a hook waits for a person. After that the request is answered in its terminal. */
export const waitSecondsMax = 86_400;

/** The host's process that runs a hook, and the words after its program. */
export interface Runner {
  process: Process;
  args: string[];
}

/** The hook that reports a request stays, and prints the answer. The host's own dialog must be usable meanwhile. */
export interface ByHook {
  by: "hook";
  /** Whether the host would still show its dialog, and take this hook's answer. */
  mayWait(input: HookInput, runner: Runner | undefined): boolean;
  /** It names the call of each request and each answer, so two that look the same are still told apart. */
  namesCalls?: boolean;
  /** What to print as the wait begins. */
  opening?: unknown;
  /** What to print. `id` is the need's. */
  reply(decision: { id: string; by: string; answer: Answer; reason?: string }): unknown;
  /** Where no hook reports a refusal: whether the host's own records show that it took this one. */
  tookRefusal?(session: HostSession, id: string): boolean;
}

/** One key is pressed in its pane. */
export interface ByKeys {
  by: "keys";
  /** To allow once, and to refuse. Never Enter, which takes whichever choice is selected. */
  keys: Record<Answer, "y" | "1" | "escape">;
  /** The lines of the command that the screen asks about, if its dialog is one where those keys mean that. */
  commandIn(lines: string[]): string[] | undefined;
}

export type DecisionProfile = ByHook | ByKeys;
