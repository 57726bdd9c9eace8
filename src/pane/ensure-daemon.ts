import { selfCommand } from "#runtime/self";
import { BelayError } from "../errors.ts";
import type { Environment } from "../hosts/screen-profile.ts";
import type { Database } from "../store/database.ts";
import { elapsedMs, pause } from "../time.ts";
import { isWatched } from "./heartbeat.ts";
import { exclusively } from "./locks.ts";
import { logFile } from "./log.ts";

/** Start-up on a busy machine. */
const firstBeatMsMax = 30_000;

/** A person is waiting, and a look is one small query. */
const lookMs = 25;

/** Starts a watchdog for that session in the background, unless one is running. */
export function ensureWatchdog(db: Database, socket: string, session: string, env: Environment): Promise<void> {
  return exclusively("daemon", async () => {
    if (isWatched(db, socket, session)) return;
    const { execa } = await import("execa");
    const [program, ...args] = [...selfCommand(), "pane", "--daemon", "--until-empty"];
    const child = execa(program, args, {
      env,
      extendEnv: false,
      cwd: "/",
      detached: true,
      stdio: "ignore",
      reject: false,
    });
    child.unref();
    const deadline = elapsedMs() + firstBeatMsMax;
    while (!isWatched(db, socket, session)) {
      if (child.exitCode !== null || elapsedMs() > deadline) {
        throw new BelayError("the watchdog did not start", { hint: `run belay pane --daemon, or see ${logFile()}` });
      }
      await pause(lookMs);
    }
  });
}
