/** The guard, at a tool's hooks. An edit that meets nobody loads only this, and never runs git. */

import { digest } from "#runtime/digest";
import { sameName } from "../../hub/names.ts";
import { unsynced } from "../../store/database.ts";
import type { Guarded } from "./call.ts";
import { editedPaths, folderOf } from "./call.ts";
import { beginEdit, editsOf, endEdit } from "./edits.ts";
import type { Hold } from "./holds.ts";
import { holds } from "./operations.ts";
import { coverers, locate, type ProjectFile, within } from "./paths.ts";

const cwdOf = ({ input, agent }: Guarded) => input.cwd ?? agent.session.cwd;

/** `spelt` differs from `path` where a link leads to the file. */
function filesOf(call: Guarded): (ProjectFile & { spelt: string })[] {
  return editedPaths(call.input, call.isEditTool, cwdOf(call)).flatMap((full) => {
    const file = locate(full, call.project);
    return file ? { ...file, spelt: within(file.worktree, full) ?? file.path } : [];
  });
}

async function othersHolds({ connect, agent }: Guarded, files: ReturnType<typeof filesOf>): Promise<Hold[]> {
  const over = files.map(({ worktree, path, spelt }) => ({ worktree, paths: [path, spelt].flatMap(coverers) }));
  const found = await (await connect()).call(holds, { paths: [...new Set(over.flatMap(({ paths }) => paths))] });
  return found.holds.filter(
    (hold) =>
      !sameName(hold.name, agent.name) &&
      over.some(({ worktree, paths }) => paths.includes(hold.path) && digest(worktree) === hold.worktree),
  );
}

/** Gives the reason to refuse the call, if there is one. */
export async function beforeCall(call: Guarded): Promise<string | undefined> {
  const { db, agent, input } = call;
  const files = filesOf(call);
  if (files.length === 0) {
    if (call.isEditTool || !input.command) return undefined;
    const discards = (await import("./discards.ts")).discardsIn(input.command, folderOf(input, cwdOf(call)));
    return discards.length > 0 ? (await import("./conflicts.ts")).judgeDiscards(call, discards) : undefined;
  }
  const held = (await othersHolds(call, files).catch(call.excuse)) ?? [];
  const begun =
    held.length === 0 &&
    (await db.write(() => {
      if (editsOf(db, files).some(({ name }) => !sameName(name, agent.name))) return false;
      for (const file of files) beginEdit(db, agent.name, file, input.call);
      return true;
    }, unsynced));
  return begun ? undefined : (await import("./conflicts.ts")).judgeEdit(call, files, held);
}

export async function afterCall(call: Guarded): Promise<void> {
  const { db, agent } = call;
  const files = filesOf(call);
  if (files.length > 0) await db.write(() => files.map((file) => endEdit(db, agent.name, file)), unsynced);
}
