/** The ways to bring an agent back, best first. Pure. */
import type { ScreenProfile } from "../../hosts/screen-profile.ts";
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

/** The command with its first prompt, or else with that as a notice to type. */
export function prompted(profile: ScreenProfile, argv: string[], text: string | undefined, resuming: boolean) {
  const prompt = text === undefined ? [] : profile.prompt(text, resuming);
  return { argv: [...argv, ...(prompt ?? [])], notice: prompt ? undefined : text };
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
  const fresh = {
    ...prompted(profile, [...program, ...(profile.fresh?.(flags) ?? flags)], freshStartPrompt(task), false),
    outcome: task ? "started fresh with its last task" : "started fresh",
  };
  if (!conversation) return [fresh];
  const resumed = prompted(
    profile,
    [...program, ...profile.resume(flags, conversation)],
    watchdogLines.restarted,
    true,
  );
  return [{ ...resumed, conversation, outcome: `resumed conversation ${conversation}` }, fresh];
}
