/** Agents that came and went between two checks, as their hooks or their pane's own command show. */

import { split } from "shlex";
import { agentOf } from "../../agents/record.ts";
import { liveness } from "../../process/identity.ts";
import { newRecord, type PaneRecord, type Tenant } from "../record.ts";
import type { Scene } from "../scene.ts";
import type { Pane } from "../tmux/listing.ts";
import { type Launch, saveLaunch } from "./launch.ts";
import { notedLaunch, notedPanes } from "./noted.ts";
import { type Sighting, tenantOf } from "./sighting.ts";

const neverSeen = "it was never seen running, so its flags and environment are unknown";

/** With any of these, a command is more than its words. */
const shellSyntax = /[$`|&;<>(){}*?~[\\#]/;

function byHooks(scene: Scene, record: PaneRecord): Sighting | undefined {
  const since = Math.max(record.checkedAt, scene.server.startedAt);
  const session = scene.sessionsByPane
    .get(record.pane)
    ?.find(({ tmuxSocket, startedAt }) => tmuxSocket === record.socket && startedAt > since);
  if (!session?.owner || record.tenant?.processes.includes(session.owner)) return undefined;
  if (liveness(session.owner) !== "dead") return undefined;
  const { host, owner, name } = session;
  const { tenant, launch } = notedLaunch(scene.db, session) ?? {
    tenant: { kind: host, processes: [owner], refusal: neverSeen },
  };
  return {
    tenant: { ...tenant, name, seenAt: agentOf(scene.db, session)?.observed.hookAt ?? session.startedAt },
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

function byCommand({ kinds }: Scene, { pid, startCommand }: Pane): Sighting | undefined {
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
    return tenantOf(kinds.named(found.label), found.args, launch);
  }
  return undefined;
}

/** Also saves its launch. */
export function missedTenant(scene: Scene, record: PaneRecord, pane: Pane): Tenant | undefined {
  const missed = byHooks(scene, record) ?? (!record.tenant && pane.exit ? byCommand(scene, pane) : undefined);
  if (missed) saveLaunch(scene.db, record, missed.launch);
  return missed?.tenant;
}

/** Records for those that took their pane with them. Which tmux session that was in is not known. */
export function missedPanes(scene: Scene, known: Map<string, PaneRecord>): PaneRecord[] {
  const { db, server } = scene;
  return notedPanes(db, server.id)
    .filter((id) => !known.has(id) && !server.panes.some((pane) => pane.id === id))
    .flatMap((id) => {
      const record = newRecord(server, { id, target: id, session: "", command: "" });
      const tenant = byHooks(scene, record)?.tenant;
      return tenant ? [{ ...record, tenant }] : [];
    });
}
