/** Watchers that agmsg left behind: `watch.sh <session> <project> grok-build`, tied to no process. */
import { hosts } from "../hosts/hosts.ts";
import { agentFolders, folderOf } from "../hosts/working-folder.ts";
import { identityOf } from "../process/identity.ts";
import { type Invocation, invocation, matchInvocation, mightRun } from "../process/match.ts";
import { readUid, system } from "../process/read.ts";
import type { Process } from "../process/source.ts";
import type { ProcessTable } from "../process/table.ts";
import { fitsProject, isInside } from "../project/repository.ts";
import { type Candidate, keep, orphaned, type Verdict } from "./verdict.ts";

const script = { program: "watch.sh" };
const watcher = { ...script, args: [/./, /./, "grok-build"], only: true };

interface Grok {
  pid: number;
  /** Undefined if they are hidden. */
  folders: string[] | undefined;
}

function worksIn({ pid, folders }: Grok, project: string): boolean {
  // Another user's folders are always hidden, and their agents start no watcher of ours.
  if (!folders) return (readUid(pid) ?? process.getuid?.()) === process.getuid?.();
  return folders.some((folder) => isInside(folder, project) || fitsProject(folder, project));
}

function judge(
  found: Process,
  call: Invocation,
  project: string | undefined,
  table: ProcessTable,
  groks: Grok[],
): Verdict {
  const match = matchInvocation(call, watcher);
  if (!match.matched) return keep(`it is not agmsg's Grok watcher for sure: ${match.reason}`);
  if (/\.\d+$/.test(call.args[0] ?? "")) return keep("its session id names a pid, so it ends with that process");
  if (!system.sharesNamespace(found.pid)) return keep("it is another user's, or in another PID namespace");
  if (project === undefined) return keep("its project cannot be told");
  const above = table.ancestors(found.pid).find(({ pid }) => groks.some((grok) => grok.pid === pid));
  if (above) return keep(`grok (pid ${above.pid}) is running above it`);
  const near = groks.find((grok) => worksIn(grok, project));
  if (near) return keep(`grok (pid ${near.pid}) ${near.folders ? "is" : "may be"} running in its project`);
  return orphaned("an agmsg watcher with no grok above it or in its project");
}

export function agmsgCandidates(table: ProcessTable): Candidate[] {
  // Most tables have none, and this is far quicker than reading every command line.
  const suspects = table.processes.filter(({ argv }) => argv.includes("grok-build"));
  if (suspects.length === 0) return [];
  const groks = table.processes.flatMap((found): Grok | [] => {
    const call = invocation(found);
    if (!matchInvocation(call, hosts.grok.process).matched && !mightRun(found.argv, call, hosts.grok.process))
      return [];
    return { pid: found.pid, folders: agentFolders("grok", found.pid, call.matched ? call.args : []) };
  });
  return suspects.flatMap((found): Candidate | [] => {
    const call = matchInvocation(invocation(found), script);
    if (!call.matched) return [];
    const project = call.args.length > 2 && call.args[1] ? folderOf(found.pid, call.args[1]) : undefined;
    const verdict = judge(found, call, project, table, groks);
    return {
      identity: identityOf(found),
      kind: "agmsg",
      name: null,
      instance: null,
      project: project ?? null,
      ...verdict,
    };
  });
}
