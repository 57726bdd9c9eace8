import { env } from "../../env.ts";
import { configFile, stateDir } from "../../paths.ts";
import { isLocked } from "../../runtime/lock.ts";

/** What it takes to find Belay's files, run tmux, reach a hub and show an alert. Nothing that is an agent's own. */
const kept =
  /^(HOME|USER|LOGNAME|PATH|TZ|LANG|LC_\w+|TMPDIR|XDG_\w+|(WAYLAND_)?DISPLAY|DBUS_SESSION_BUS_ADDRESS|DENO_\w+|NODE_EXTRA_CA_CERTS|BELAY_(TEST_\w+))$/;

/** Held for as long as the supervisor runs. */
export const supervisorLockFile = () => `${stateDir()}/supervisor.lock`;

export function supervisorEnvironment(): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => kept.test(name));
  const paths = [["BELAY_HOME", stateDir()], ...(env("BELAY_CONFIG") ? [["BELAY_CONFIG", configFile()]] : [])];
  return Object.fromEntries([...inherited, ...paths]);
}

/** Starts the supervisor unless one is running. Of several that start at once, all but one leave again. */
export async function ensureSupervisor(): Promise<void> {
  if (isLocked(supervisorLockFile())) return;
  const [{ system }, { extraDescriptors }, { spawn }, { selfCommand }] = await Promise.all([
    import("../../process/read.ts"),
    import("../../runtime/inherited.ts"),
    import("../../runtime/spawn.ts"),
    import("#runtime/self"),
  ]);
  // It would see nothing outside, and keep the sandbox from ending.
  if (system.sandboxed()) return;
  const variables = Object.entries(supervisorEnvironment()).map((pair) => pair.join("="));
  // A host waits until every pipe that it gave its hook has closed.
  spawn([...selfCommand(), "supervise"], { env: variables, quiet: true, detached: true, close: extraDescriptors() });
}
