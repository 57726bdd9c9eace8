/** What another tool holds, under that tool's own names. */

export interface SourceMessage {
  /** A digest that is the same at every reading, whatever its sender, recipient and team are called by then. */
  key: string;
  at: number;
  from: string;
  to: string;
  unread: boolean;
  /** Bodies are read one at a time, so that a long history takes little memory. */
  body(): string;
}

export interface Skipped {
  what: string;
  reason: string;
}

export interface Source {
  teams: { name: string; members: string[] }[];
  /** Oldest first. */
  messages: SourceMessage[];
  skipped: Skipped[];
}
