/** Which noted edits and holds still count. Nothing expires: each is asked of its agent's record, and of git. */
import { digest } from "#runtime/digest";
import { type Agent, readAgent } from "../../agents/record.ts";
import { willRestart } from "../../pane/watchdogs.ts";
import { liveness } from "../../process/identity.ts";
import { type Git, uncommitted, withGit } from "../../project/git.ts";
import { repositoryOf } from "../../project/repository.ts";
import { exists } from "../../runtime/files.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { callKey, type Edit, forgetEdit, stampOf } from "./edits.ts";
import type { Hold, Release } from "./holds.ts";
import { covers } from "./paths.ts";

/** Past this many, git is quicker to look at the whole worktree. */
const pathspecsMax = 100;

/** Whether it is running, or is expected back. */
function isPresent(db: Database, { observed, process, state, wanted }: Agent): boolean {
  if (!observed.end && liveness(process) !== "dead") return !observed.offScreen || observed.turn.open;
  return state !== "ended" && (wanted === "restarted" || willRestart(db, process));
}

/** The hub lets go of a hold when its agent ends. Only this machine knows whether one that died is coming back. */
export function currentHolds(db: Database | undefined, holds: Hold[]): Hold[] {
  return [...Map.groupBy(holds, ({ name }) => name)].flatMap(([name, own]) => {
    const agent = db && readAgent(db, name);
    return own.filter(({ dead }) => (agent ? agent.state === "ended" || isPresent(db, agent) : !dead));
  });
}

function isReleased({ worktree, path, name, at }: Edit, releases: Release[]): boolean {
  const since = releases.filter((release) => release.at >= at && covers(release.path, path));
  return since.some((it) => it.worktree === digest(worktree) && (it.name ?? name).toLowerCase() === name.toLowerCase());
}

async function withUncommittedChanges(git: Git, edits: Edit[]): Promise<Edit[]> {
  const pathspecs = edits.length > pathspecsMax ? [] : edits.map(({ path }) => `:(literal)${path}`);
  const changed = new Set((await uncommitted(git, { pathspecs })).map(({ path }) => path));
  const left = new Set(edits.filter(({ path }) => changed.has(path)));
  // A file that was committed, and then written by someone else, has changes that are not this agent's.
  const rewritten = [...left].filter((edit) => edit.head !== null && stampOf(edit) !== edit.stamp);
  for (const [head, group] of Map.groupBy(rewritten, (edit) => edit.head as string)) {
    const diff = await git(["diff-tree", "-r", "-z", "--name-only", "--no-renames", head, "HEAD", "--", ...pathspecs]);
    const committed = new Set(diff.split("\0"));
    for (const edit of group) if (committed.has(edit.path)) left.delete(edit);
  }
  return [...left];
}

/** Outside a repository nothing is ever committed. */
async function notYetCommitted(worktree: string, edits: Edit[], limitMs?: number): Promise<Edit[]> {
  if (!exists(worktree)) return [];
  if (repositoryOf(worktree)?.worktree !== worktree) return edits;
  return withGit(worktree, (git) => withUncommittedChanges(git, edits), limitMs);
}

/** Gives the edits whose files are still their agents', and forgets the others. Throws if git cannot say. */
export async function currentEdits(db: Database, edits: Edit[], releases: Release[], limitMs?: number) {
  const underWay: Edit[] = [];
  const made: Edit[] = [];
  // An agent that waits for `up` stops nobody meanwhile, and has its files again afterwards.
  const resting = new Set<string>();
  for (const [name, own] of Map.groupBy(edits, (edit) => edit.name)) {
    const agent = readAgent(db, name);
    if (agent?.wanted === "down" || agent?.wanted === "later") resting.add(name);
    if (!agent || !isPresent(db, agent)) continue;
    const calls = agent.observed.calls.map(callKey);
    for (const edit of own.filter((it) => !isReleased(it, releases))) {
      if (edit.call !== null && calls.includes(edit.call)) underWay.push(edit);
      else if (edit.stamp !== null) made.push(edit);
    }
  }
  const byWorktree = [...Map.groupBy(made, ({ worktree }) => worktree)];
  const left = await Promise.all(byWorktree.map(([worktree, own]) => notYetCommitted(worktree, own, limitMs)));
  const current = new Set([...underWay, ...left.flat()]);
  const over = edits.filter((edit) => !current.has(edit) && !resting.has(edit.name));
  if (over.length > 0) await db.write(() => over.map((edit) => forgetEdit(db, edit)), unsynced);
  return [...current];
}
