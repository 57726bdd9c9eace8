/** Whether a session should have a live watcher, and whether it has one. */

import { type Session, watchLockFile } from "../agents/sessions.ts";
import { wantsWatcher } from "../delivery/plan.ts";
import { hosts } from "../hosts/hosts.ts";
import { stateDir } from "../paths.ts";
import { isLocked } from "../runtime/lock.ts";
import { wallMs } from "../time.ts";

/** After a watcher has failed, hooks wait this long before they start another. */
const retryMs = 10_000;

/** `due`: this hook should start it. */
export function watcherState(session: Session): "none" | "due" | "running" {
  const { wake } = hosts[session.host].hooks;
  if (!wake || !wantsWatcher(session)) return "none";
  if (isLocked(watchLockFile(session))) return "running";
  if (!wake.possible()) return "none";
  return Math.abs(wallMs() - (session.watchFailedAt ?? 0)) < retryMs ? "none" : "due";
}

/** The watcher has this hook's environment, and none of its streams, for whose end the host waits. */
export async function startWatcher({ host, id }: Session, { stay = false } = {}): Promise<void> {
  const [{ execa }, { selfCommand }] = await Promise.all([import("execa"), import("#runtime/self")]);
  const [program, ...prefix] = selfCommand();
  const options = { cwd: "/", detached: !stay, cleanup: stay, stdio: "ignore", reject: false } as const;
  const child = execa(program, [...prefix, "hook", host, "watch", id], { ...options, env: { BELAY_HOME: stateDir() } });
  if (child.pid === undefined) throw await child;
  if (stay) await child;
}
