/** Whether a call that may meet a teammate's work goes ahead, and who is told. */
import { digest } from "#runtime/digest";
import { belayCommand } from "../../delivery/command.ts";
import { sameName } from "../../hub/names.ts";
import { titleOf } from "../../hub/tasks/wording.ts";
import { type Git, uncommitted, withGit } from "../../project/git.ts";
import { repositoryOf } from "../../project/repository.ts";
import { realPath } from "../../runtime/files.ts";
import { unsynced } from "../../store/database.ts";
import { realMs } from "../../time.ts";
import type { Guarded } from "./call.ts";
import { currentEdits, currentHolds } from "./current.ts";
import type { Discard } from "./discards.ts";
import { beginEdit, type Edit, editsOf, findEdits, saveWarnings } from "./edits.ts";
import type { Hold } from "./holds.ts";
import { crossed, holds, releases } from "./operations.ts";
import { covers, type ProjectFile } from "./paths.ts";
import { type Action, type Owned, refusalText } from "./wording.ts";

/** For all of one call's git commands. It leaves the hook time to answer within its own limit. */
export const gitMsMax = 2500;

/** By `NAME ACTION`: that agent has been refused once, or has since gone ahead and the file's owner was told. */
type Warnings = Record<string, "refused" | "told">;

interface Verdict {
  refused: Edit[];
  /** The edits that the call goes ahead over, whose owners have not been told yet. */
  news: Edit[];
}

/** Call it in a transaction. */
function judge({ db, agent, mode }: Guarded, action: Action, met: Edit[]): Verdict {
  if (mode === "stop") return { refused: met, news: [] };
  const key = `${agent.name.toLowerCase()} ${action}`;
  const warningsOf = (edit: Edit): Warnings => JSON.parse(edit.warnings);
  const refuses = met.some((edit) => !warningsOf(edit)[key]);
  const changed = met.filter((edit) => warningsOf(edit)[key] === (refuses ? undefined : "refused"));
  for (const edit of changed) saveWarnings(db, edit, { ...warningsOf(edit), [key]: refuses ? "refused" : "told" });
  return refuses ? { refused: met, news: [] } : { refused: [], news: changed };
}

async function refusal(call: Guarded, action: Action, held: Hold[], edits: Edit[]): Promise<string> {
  const asked = call.connect().then((hub) => hub.tasks());
  const tasks = (await asked.catch(() => [])).filter(({ state }) => state !== "blocked");
  const purpose = (task: (typeof tasks)[number] | undefined) => task && { task: task.id, title: titleOf(task.body) };
  const owned = [
    ...held.map((it): Owned => ({ ...it, how: "held", ...purpose(tasks.find(({ id }) => id === it.task)) })),
    ...edits.map(({ name, path, at }): Owned => {
      const task = tasks.find((it) => sameName(it.owner, name) && Date.parse(it.at) <= at);
      return { name, path, how: "edited", ...purpose(task) };
    }),
  ];
  const firm = held.length > 0 || call.mode === "stop";
  return refusalText({ action, owned, firm, me: call.agent.name, belay: belayCommand() });
}

async function conclude(call: Guarded, action: Action, { refused, news }: Verdict): Promise<string | undefined> {
  if (refused.length > 0) return refusal(call, action, [], refused);
  for (const [to, edits] of Map.groupBy(news, ({ name }) => name)) {
    const paths = edits.map(({ path }) => path);
    await (await call.connect()).call(crossed, { to, action, paths }, { name: call.agent.name });
  }
  return undefined;
}

/** Forgets those that no longer count. Without the hub, a file may have been released unseen, so this throws. */
async function forgetFreed({ db, connect }: Guarded, edits: Edit[], limitMs: number): Promise<void> {
  if (edits.length > 0) await currentEdits(db, edits, (await (await connect()).call(releases, {})).releases, limitMs);
}

export async function judgeEdit(call: Guarded, files: ProjectFile[], found: Hold[]): Promise<string | undefined> {
  const { db, agent, input } = call;
  const held = currentHolds(db, found);
  if (held.length > 0) return refusal(call, "edit", held, []);
  const checked = await forgetFreed(call, editsOf(db, files), gitMsMax).then(() => true, call.excuse);
  const verdict = await db.write(() => {
    // Two agents that both have changes in a file have met already.
    const met = files
      .map((file) => editsOf(db, [file]))
      .filter((edits) => checked && !edits.some(({ name }) => sameName(name, agent.name)));
    const judged = judge(call, "edit", [...new Map(met.flat().map((it) => [JSON.stringify(it), it])).values()]);
    if (judged.refused.length === 0) for (const file of files) beginEdit(db, agent.name, file, input.call);
    return judged;
  }, unsynced);
  return conclude(call, "edit", verdict);
}

/** Git itself matches the patterns. */
async function reachOf(git: Git, { folder, pathspecs, reaches, untracked }: Discard): Promise<string[]> {
  const changes = await uncommitted(git, { folder, pathspecs, untracked });
  return changes.filter((change) => reaches.some((kind) => change[kind])).map(({ path }) => path);
}

export async function judgeDiscards(call: Guarded, discards: Discard[]): Promise<string | undefined> {
  const { db, agent } = call;
  const deadline = realMs() + gitMsMax;
  const found = (await (await call.connect()).call(holds, {})).holds;
  const othersHolds = currentHolds(db, found).filter(({ name }) => !sameName(name, agent.name));
  const held: Hold[] = [];
  const reached: (() => Edit[])[] = [];
  const byWorktree = Map.groupBy(discards, ({ folder }) => repositoryOf(realPath(folder) ?? "/")?.worktree);
  for (const [worktree, own] of byWorktree) {
    if (!worktree) continue;
    const othersEdits = () => findEdits(db, "worktree = ? AND name != ?", worktree, agent.name);
    const heldHere = othersHolds.filter((hold) => hold.worktree === digest(worktree));
    if (heldHere.length + othersEdits().length === 0) continue;
    const reach = (git: Git) => Promise.all(own.map((discard) => reachOf(git, discard)));
    const paths = new Set((await withGit(worktree, reach, deadline - realMs())).flat());
    // A holder may have changed its files in any way, so all that is uncommitted under a hold counts as its work.
    for (const hold of heldHere)
      for (const path of paths) if (!path.endsWith("/") && covers(hold.path, path)) held.push({ ...hold, path });
    reached.push(() => othersEdits().filter(({ path }) => paths.has(path)));
  }
  const met = () => reached.flatMap((read) => read());
  await forgetFreed(call, met(), deadline - realMs());
  if (held.length > 0) return refusal(call, "discard", held, met());
  return conclude(call, "discard", await db.write(() => judge(call, "discard", met()), unsynced));
}
