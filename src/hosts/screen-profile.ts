import type { Process } from "../process/source.ts";

/** What the bottom of a screen shows. */
export interface Reading {
  /** `failed`: the last turn died of an error that is no limit. A turn that a person stopped has not failed. */
  state: "idle" | "working" | "waiting" | "limited" | "failed" | "unknown";
  /** Absent when there is no place to type a prompt. */
  prompt?: "empty" | "draft";
  /** The question that waits, or the words about the limit or the error. */
  detail?: string;
  /** All that a prompt shows above its choices, such as the command that it is about. */
  dialog?: string;
  /** The host is retrying by itself, so the limited turn is still open. */
  retrying?: true;
}

/** What a host says about itself, apart from its screen. */
export interface OwnStatus {
  state?: "idle" | "working" | "waiting";
  conversation?: string;
}

export type Environment = Record<string, string>;

/** Enough of a command line's grammar to tell its settings from its prompt. Any other flag takes one value. */
export interface Grammar {
  /** Flags that take no value. */
  switches: readonly string[];
  /** Flags that take every word up to the next flag. */
  lists?: readonly string[];
  /** Flags that choose a conversation, give a prompt or make something, and so hold for the first start only. */
  once: readonly string[];
}

/** Why a client is untouchable: started again without its subcommand, it would be a second agent. */
export const onlyShows = "it only shows sessions that run elsewhere";

/** How a host looks in a pane, and how it is started there. `args` are the words after its program. */
export interface ScreenProfile {
  /** Takes the screen's lines, without the blank ones at its end. */
  read(lines: string[]): Reading;
  /** What changes by itself, beyond spinners and clocks. Global. */
  noise?: RegExp;
  /** What it prints on a clean quit. */
  goodbye: RegExp;
  ownStatus?(seen: { title: string; processes: Process[]; lines?: string[] }): OwnStatus;
  /** Why an agent started so can only be reported, if that is so. */
  untouchable?(args: readonly string[]): string | undefined;
  /** The variables by which it would take another agent for its own child. */
  childVariables?: RegExp;

  grammar: Grammar;
  /** The arguments for `pane start`, given the user's. */
  start?(args: string[]): string[];
  /** It has no session, and so no hooks, until its first prompt. */
  needsFirstPrompt?: boolean;
  resume(flags: string[], conversation: string): string[];
  /** A line of a conversation that is back, where the prompt comes first and what is typed before that is lost. */
  resumed?: RegExp;
  /** The arguments for a new conversation, if they are more than the flags. */
  fresh?(flags: string[]): string[];
  /** The last arguments, which give a first prompt. Undefined where it has to be typed. */
  prompt(text: string, resuming: boolean): string[] | undefined;
  /** What it keeps under the name of its tmux session, for when nothing better is known. */
  notes?(session: string, environment: Environment): Promise<{ conversation?: string; task?: string }>;
}
