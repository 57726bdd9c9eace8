import { statfsSync } from "node:fs";
import { resultCode } from "#runtime/sqlite";
import { BelayError, errorCode, errorMessage } from "../errors.ts";
import { mailDir, stateDir } from "../paths.ts";
import { isWritable } from "../runtime/files.ts";
import { damaged, isDamage } from "./damage.ts";

const sqlite = { busy: 5, readOnly: 8, io: 10, full: 13, cannotOpen: 14 };

/** With less than this free, SQLite cannot grow its shared index, which it reports as an I/O error. */
const freeBytesMin = 256 * 1024;

function diskIsFull(): boolean {
  try {
    const { bavail, bsize } = statfsSync(stateDir());
    return bavail * bsize < freeBytesMin;
  } catch {
    return false;
  }
}

/** In a sandbox that has its grant: the error for whatever needs more than mail. */
export function beyondGrant(cause?: unknown): BelayError | undefined {
  if (!isWritable(mailDir()) || isWritable(stateDir())) return undefined;
  return new BelayError(`this command needs all of ${stateDir()}, which is read-only here but for its mail folder`, {
    cause,
    hint: "a sandbox is granted no more, by design: run the command outside it, or ask your user to",
  });
}

function readOnly(cause: unknown, store?: string): BelayError {
  const beyond = store?.startsWith(mailDir()) ? undefined : beyondGrant(cause);
  if (beyond) return beyond;
  return new BelayError(`cannot write to the state folder ${stateDir()}: it is read-only here`, {
    cause,
    hint:
      `in a sandbox, run "belay setup" outside it, or add ${mailDir()} to Codex's [sandbox_workspace_write] ` +
      "writable_roots or Claude's sandbox.filesystem.allowWrite; otherwise fix its permissions or set BELAY_HOME",
  });
}

/** The disk failed, and shows no reason now. It may have been full a moment ago. */
export class DiskError extends BelayError {}

/** Turns a failure of the disk or the store into an error that names the cause and the fix. Others pass through. */
export function explainFailure(cause: unknown, store?: string): unknown {
  if (cause instanceof BelayError) return cause;
  const path = store ?? `in ${stateDir()}`;
  const result = resultCode(cause);
  const file = (cause as { path?: unknown } | undefined)?.path;
  const inState = typeof file === "string" && (file.startsWith(stateDir()) || stateDir().startsWith(file));
  const code = inState ? errorCode(cause) : undefined;
  const unopened = result === sqlite.io || result === sqlite.cannotOpen;
  if (result === sqlite.full || code === "ENOSPC" || code === "EDQUOT" || (unopened && diskIsFull())) {
    const hint = "what was stored before is safe: free some space and run the command again";
    return new BelayError(`the disk that holds ${stateDir()} is full`, { cause, hint });
  }
  if (errorCode(cause) === "ENOSPC") {
    return new BelayError(`a disk is full (${errorMessage(cause)})`, { cause, hint: "free some space and try again" });
  }
  if (result === sqlite.readOnly || result === sqlite.cannotOpen) return readOnly(cause, store);
  if (code === "EROFS" || code === "EACCES" || code === "EPERM") return readOnly(cause, store);
  if (code === "ENOTDIR" || code === "EEXIST") {
    return new BelayError(`${stateDir()} is not a folder`, { cause, hint: "set BELAY_HOME to a folder" });
  }
  if (isDamage(cause)) return (cause as { explained?: Error }).explained ?? damaged(path, errorMessage(cause));
  if (result === sqlite.busy) {
    return new BelayError(`the store ${path} is being mended after a crash`, { cause, hint: "run the command again" });
  }
  if (result === sqlite.io) {
    const hint = "check that the disk is healthy and not full, and any quota or file size limit";
    return new DiskError(`cannot read or write the store ${path}`, { cause, hint });
  }
  return cause;
}
