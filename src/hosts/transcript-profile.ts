/** How a host keeps a conversation. */
import type { HostSession } from "./wake-profile.ts";

/** `context` is what the host or a hook added for the model. `failure` is the error that a turn died of. */
export type Part =
  { kind: "prompt" | "context" | "answer" | "failure"; text: string } | { kind: "call"; tool: string; input: unknown };

/** One line or row of a transcript. It may gain parts at its end. */
export interface Item {
  /** The same at every reading. */
  id: string | number;
  /** Epoch ms, or as the host spells a date. */
  at?: number | string;
  parts: Part[];
}

/** `input` is all that the model read, `cached` the part of that which came from a cache. `output` includes reasoning. */
export interface Tokens {
  input: number;
  output: number;
  cached: number;
}

/** A running sum, to be handed back at the next count. */
export interface Tally {
  /** Null while no response is counted. */
  tokens: Tokens | null;
  /** Time ran out before the end. */
  partial?: boolean;
  /** Where the count of a file stands: which file, how far, and its latest responses, which may be written again. */
  mark?: { inode: number; bytes: number; offset: number; latest: [id: string, tokens: Tokens][] };
}

export interface TranscriptReader {
  /** The file that has the conversation now. With no `transcript` known, it goes by this process's environment. */
  locate(session: Pick<HostSession, "id" | "cwd" | "transcript">): string | null;
  /** The newest first, and read only as far as they are asked for. */
  items(path: string, id: string): Iterable<Item>;
  /** Goes on from `last`, for as long as `hasTime`. */
  count(path: string, id: string, last: Tally | undefined, hasTime: () => boolean): Tally;
  /**
   * The lines after byte `from` that hold `wanted` and have entered the conversation, and where to go on next time.
   * `blind`: this conversation keeps no such text. Missing where receipts come some other way.
   */
  entered?(
    path: string | null,
    wanted: string,
    from: number,
    id: string,
  ): { lines: string[]; next: number; blind?: boolean };
}
