import type { LocalHub } from "../hub/local/local-hub.ts";
import { Commits } from "./commits.ts";
import { Changes } from "./feeds/changes.ts";
import { Feeds } from "./feeds/feeds.ts";
import { MailStreams } from "./feeds/mail.ts";
import { Readers } from "./feeds/readers.ts";
import { Gate, type Limits } from "./gate.ts";
import { Threads } from "./threads/threads.ts";
import type { Tokens } from "./tokens.ts";

/** What the routes work with. */
export function createService(hub: LocalHub, tokens: Tokens, limits: Limits) {
  const gate = new Gate(limits);
  return {
    hub,
    tokens,
    gate,
    commits: new Commits(hub),
    threads: new Threads(hub),
    feeds: new Feeds(tokens, gate),
    mail: new MailStreams(hub),
    readers: new Readers(hub),
    changes: new Changes(hub),
  };
}

export type Service = ReturnType<typeof createService>;
