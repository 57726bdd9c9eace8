/** What may have moved between an agent's start and its next: its program, and the folder that it works in. */
import { dirname, resolve } from "node:path";
import { sessionsById } from "../../agents/sessions.ts";
import { hosts } from "../../hosts/hosts.ts";
import type { HostName } from "../../hosts/profile.ts";
import { findProgram, onPath } from "../../process/find-program.ts";
import { invocation } from "../../process/match.ts";
import { exists } from "../../runtime/files.ts";
import { projectOf } from "../../setup/settings.ts";
import type { Database } from "../../store/database.ts";
import type { Launch } from "./launch.ts";

/** With the host that is on PATH now, if an upgrade has taken its program away. No wrapper is ever left out. */
export function afterUpgrade(host: HostName, launch: Launch): Launch {
  const { program, cwd, env } = launch;
  const call = invocation(program);
  const wrapper = call.matched && call.args.length === 0 ? [] : program.slice(0, -1);
  const find = (word: string) => findProgram(word, (env ?? process.env).PATH, cwd);
  const [first = "", last = ""] = [program[0], program.at(-1)];
  const fileIsGone = last.includes("/") && !exists(resolve(cwd, last));
  if (!fileIsGone && (wrapper.length > 0 || find(first))) return launch;
  const found = find(host) ?? onPath(host);
  if (!found) return launch;
  // A version manager's folder is in the old PATH by its version, and holds the host's interpreter too.
  const renewed = env && !find(host) ? { ...env, PATH: [env.PATH ?? [], dirname(found)].flat().join(":") } : env;
  return { ...launch, program: [...wrapper, found], env: renewed };
}

/**
 * The worktree that a host made for this conversation, as with `claude --worktree`, and otherwise the launch's folder.
 * The flag holds for one start only. Claude would find its way back on a resume, but tell its first hook otherwise.
 */
export function folderFor(db: Database, host: HostName, { cwd, args }: Launch, conversation?: string): string {
  const began = conversation && sessionsById(db, host, conversation)[0]?.cwd;
  if (!began || !exists(began) || hosts[host].process.folder?.(args)) return cwd;
  const [from, to] = [projectOf(cwd), projectOf(began)];
  return to.root === from.root && to.worktree !== to.root && to.worktree !== from.worktree ? began : cwd;
}
