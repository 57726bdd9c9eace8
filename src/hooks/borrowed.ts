import type { HostName } from "../hosts/profile.ts";
import { setupFor } from "../setup/settings.ts";
import { logHookFailure } from "./log.ts";

/** Tells `doctor` of a session that will get no mail, though this project's hooks run in it. */
export function logBorrower(host: HostName, event: string, borrower: string, json: unknown): void {
  const { cwd, workspace_roots: roots } = Object(json);
  // Cursor names only its workspace.
  const folder = [cwd, Object(roots)[0]].find((path) => path && typeof path === "string") ?? process.cwd();
  if (!setupFor(host, folder) || setupFor(borrower as HostName, folder)) return;
  logHookFailure({
    host,
    event,
    borrower,
    message: `${borrower} ran ${host}'s hooks, which give it no name and no mail`,
  });
}
