/** Agents that came and went between two checks, as their hooks or their pane's own command show. */

import { split } from "shlex";
import { agentOf } from "../../agents/record.ts";
import { liveness } from "../../process/identity.ts";
import { newRecord, type PaneAgent, type PaneRecord } from "../record.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Pane } from "../tmux/listing.ts";
import { type Discovered, newPaneAgent } from "./discover.ts";
import { type Launch, saveLaunch } from "./launch.ts";
import { panesWithSavedLaunch, savedLaunch } from "./noted.ts";

const neverSeen = "it was never seen running, so its flags and environment are unknown";

/** With any of these, a command is more than its words. */
const shellSyntax = /[$`|&;<>(){}*?~[\\#]/;

function byHooks(snapshot: Snapshot, record: PaneRecord): Discovered | undefined {
  const since = Math.max(record.checkedAt, snapshot.server.startedAt);
  const session = snapshot.sessionsByPane
    .get(record.pane)
    ?.find(({ tmuxSocket, startedAt }) => tmuxSocket === record.socket && startedAt > since);
  if (!session?.owner || record.agent?.processes.includes(session.owner)) return undefined;
  if (liveness(session.owner) !== "dead") return undefined;
  const { host, owner, name } = session;
  const { agent, launch } = savedLaunch(snapshot.db, session) ?? {
    agent: { kind: host, processes: [owner], refusal: neverSeen },
  };
  return {
    agent: { ...agent, name, seenAt: agentOf(snapshot.db, session)?.observed.hookAt ?? session.startedAt },
    launch,
  };
}

/** A pane's command as words, unless a shell would have made something else of it. */
function plainWords(command: string): string[] | undefined {
  try {
    const words = split(command);
    // tmux quotes a command that it gave to a shell as one word.
    return shellSyntax.test(command) ? undefined : words.length === 1 ? split(words[0] as string) : words;
  } catch {
    return undefined;
  }
}

function byCommand({ kinds }: Snapshot, { pid, startCommand }: Pane): Discovered | undefined {
  const plain = plainWords(startCommand);
  const parts = startCommand.replace(/["'\\]/g, "").split(/[;&|]+| -\w*c /);
  const status = { pid, ppid: 0, state: "running", start: 0, pgid: 0, foregroundPgid: 0 } as const;
  for (const words of [...(plain ? [plain] : []), ...parts.map((part) => part.trim().split(/\s+/))]) {
    const at = words.findIndex((word) => !/^(exec$|env$|\w+=)/.test(word));
    const found = kinds.of({ ...status, argv: words.slice(at) });
    if (!found) continue;
    const variables = words.slice(0, at).filter((word) => word.includes("="));
    const program = [
      ...(variables.length > 0 ? ["env", ...variables] : []),
      ...words.slice(at, words.length - found.args.length),
    ];
    // tmux keeps a dead pane's folder, and gives it the session's environment again.
    const launch: Launch | string = words === plain ? { program, args: found.args, cwd: "." } : neverSeen;
    return newPaneAgent(kinds.named(found.label), found.args, launch);
  }
  return undefined;
}

/** Also saves its launch. */
export function missedTenant(snapshot: Snapshot, record: PaneRecord, pane: Pane): PaneAgent | undefined {
  const missed = byHooks(snapshot, record) ?? (!record.agent && pane.exit ? byCommand(snapshot, pane) : undefined);
  if (missed) saveLaunch(snapshot.db, record, missed.launch);
  return missed?.agent;
}

/** Records for those that took their pane with them. Which tmux session that was in is not known. */
export function missedPanes(snapshot: Snapshot, known: Map<string, PaneRecord>): PaneRecord[] {
  const { db, server } = snapshot;
  return panesWithSavedLaunch(db, server.id)
    .filter((id) => !known.has(id) && !server.panes.some((pane) => pane.id === id))
    .flatMap((id) => {
      const record = newRecord(server, { id, target: id, session: "", command: "" });
      const agent = byHooks(snapshot, record)?.agent;
      return agent ? [{ ...record, agent }] : [];
    });
}
