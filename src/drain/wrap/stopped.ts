import { readStatus } from "../../process/read.ts";
import { isMac } from "../../runtime/libc.ts";
import { suffer } from "../../runtime/signal-actions.ts";
import { type Change, changeOf, spawn } from "../../runtime/spawn.ts";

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

/** Stops as the command has, so that the shell sees its job stop. Once continued, gives the command's next change. */
export function stopWith(pid: number, signal: number, close: number[]): Change | undefined {
  const isStopped = () => readStatus(pid)?.state !== "running";
  const waker = isStopped() ? startWaker(pid, close) : undefined;
  if (isStopped()) suffer(signal);
  if (waker) {
    process.kill(-waker, "SIGKILL");
    changeOf(waker, true);
  }
  // `fg` continues the whole group, but a SIGCONT for the wrapper alone must be passed on. A new stop must not be undone.
  const stillStopped = isStopped();
  const change = changeOf(pid);
  if (stillStopped && !change) process.kill(pid, "SIGCONT");
  return change;
}
