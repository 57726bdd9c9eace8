/** The ways to bring an agent back, best first. Pure. */
import { freshStartPrompt, watchdogLines } from "../lines.ts";
import type { Kind } from "./kinds.ts";
import type { Launch } from "./launch.ts";
import { splitArgs } from "./split-args.ts";

export interface Attempt {
  argv: string[];
  /** The conversation that it resumes. */
  conversation?: string;
  /** What is left to type once it is up. */
  notice?: string;
  /** What has happened if it works. */
  outcome: string;
}

export function attempts(kind: Kind, launch: Launch, known: { conversation?: string; task?: string }): Attempt[] {
  const { program, args } = launch;
  const { conversation, task } = known;
  const { profile } = kind;
  if (!profile) {
    const notice = kind.promptless ? undefined : watchdogLines.restarted;
    const again = { argv: [...program, ...args], notice, outcome: "started again" };
    return kind.resume ? [{ argv: kind.resume, notice, outcome: "resumed" }, again] : [again];
  }
  const { flags } = splitArgs(args, profile.grammar);
  const prompted = (words: string[], text: string, resuming: boolean) => {
    const prompt = profile.prompt(text, resuming);
    return { argv: [...program, ...words, ...(prompt ?? [])], notice: prompt ? undefined : text };
  };
  const fresh = {
    ...prompted(profile.fresh?.(flags) ?? flags, freshStartPrompt(task), false),
    outcome: task ? "started fresh with its last task" : "started fresh",
  };
  if (!conversation) return [fresh];
  const resumed = prompted(profile.resume(flags, conversation), watchdogLines.restarted, true);
  return [{ ...resumed, conversation, outcome: `resumed conversation ${conversation}` }, fresh];
}
