import { readStatus } from "../../process/read.ts";
import { isMac } from "../../runtime/libc.ts";
import { suffer } from "./signals.ts";
import { changeOf, spawn } from "./spawn.ts";

/** A stopped wrapper cannot see its command being continued or killed by pid, so this wakes it then. */
const wakeScript = `while kill -0 $PPID; do
  grep -q '^State:.[Tt]' /proc/$1/status || kill -CONT $PPID
  sleep 0.5
done`;

function startWaker(pid: number, close: number[]): number | undefined {
  if (isMac) return undefined;
  try {
    const argv = ["/bin/sh", "-c", wakeScript, "belay-drain-stopped", String(pid)];
    return spawn(argv, { env: ["PATH=/usr/bin:/bin:/run/current-system/sw/bin"], quiet: true, detached: true, close });
  } catch {
    return undefined;
  }
}

/** Stops as the command has, so that the shell sees its job stop, and returns with both running again. */
export function stopIfStopped(pid: number, signal: number, close: number[]): void {
  if (readStatus(pid)?.state === "running") return;
  const waker = startWaker(pid, close);
  suffer(signal);
  if (waker) {
    process.kill(-waker, "SIGKILL");
    changeOf(waker, true);
  }
  // `fg` has continued the whole group, but a SIGCONT for the wrapper alone has yet to be passed on.
  if (readStatus(pid)?.state === "stopped") process.kill(pid, "SIGCONT");
}
