/**
 * Opening the two stores takes twice as long as starting the program. So a hook that finds nothing to do leaves a note,
 * and while the note holds, later hooks record their step in it and open neither store.
 */
import { stateDir } from "../paths.ts";
import { closeFile, openFile, readSome, readText, writeAtStart } from "../runtime/files.ts";
import { waitForLock } from "../runtime/lock.ts";
import type { Session } from "./session.ts";

const readAndWrite = 2;

/** Room for the longest task, with every character escaped. */
const noteBytesMax = 64 * 1024;

/** The fields of a session that are newer in its note than in the store. */
export type Progress = Pick<Session, "state" | "tools" | "prolonged" | "eventAt" | "turnAt" | "task">;

export interface Note extends Pick<Session, "run" | "name" | "transcript" | "unchecked"> {
  progress: Progress;
  /** Null if the runner is no known agent, and so may differ from call to call. */
  ownerPid: number | null;
  writtenAt: number;
  /** Changes whenever there may be mail, or other settings. */
  stamp: string;
  /** The count of agent-to-agent steps is known to be zero. */
  hopsClear: boolean;
  /** A live watcher should be running. */
  watched: boolean;
  /** Turn events have somewhere to go. */
  draining: boolean;
}

type Key = Pick<Session, "host" | "id">;

export function noteFile({ host, id }: Key): string {
  return `${stateDir()}/sessions/${host}-${id}.note`;
}

/** Held for as long as the session's live watcher runs. */
export function watchLockFile({ run }: Pick<Session, "run">): string {
  return `${stateDir()}/sessions/${run}.lock`;
}

/** Only this module writes a note, and checking it with a schema would cost more than the rest of the hook. */
function parse(text: string | undefined): Note | undefined {
  try {
    return JSON.parse(text ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}

export function readNote(key: Key): Note | undefined {
  return parse(readText(noteFile(key)));
}

/** Replaces the note with what `change` gives, under a lock. Does nothing if the file has not been made. */
export function changeNote(key: Key, change: (note: Note | undefined) => Note | undefined): void {
  const fd = openFile(noteFile(key), readAndWrite);
  if (fd < 0) return;
  try {
    waitForLock(fd);
    const buffer = new Uint8Array(noteBytesMax);
    const size = Math.max(0, readSome(fd, buffer));
    const before = parse(new TextDecoder().decode(buffer.subarray(0, size)));
    const after = change(before);
    if (after === before) return;
    // Spaces cover what is left of the old text, so that one write replaces it.
    const { written } = new TextEncoder().encodeInto(JSON.stringify(after ?? null), buffer.fill(32, 0, size));
    writeAtStart(fd, buffer.subarray(0, Math.max(size, written)));
  } finally {
    closeFile(fd);
  }
}
