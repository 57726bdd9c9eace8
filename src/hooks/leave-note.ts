import { isDraining } from "../drain/fire.ts";
import { notedFile } from "../hub/local/noted.ts";
import { mailDir, stateDir } from "../paths.ts";
import { exists, nodeFs } from "../runtime/files.ts";
import { changeNote, type Note, noteFile } from "../sessions/note.ts";
import { progressOf, sessionByRun } from "../sessions/records.ts";
import type { Session } from "../sessions/session.ts";
import type { Stores } from "../sessions/stores.ts";
import { wallMs } from "../time.ts";
import { watcherState } from "./live.ts";

/** Makes the files that a note needs. The bell is otherwise made only by the first watcher. */
export function prepareNote(session: Session): void {
  const { closeSync, constants, mkdirSync, openSync } = nodeFs();
  const file = noteFile(session);
  mkdirSync(file.slice(0, file.lastIndexOf("/")), { recursive: true, mode: 0o700 });
  const flags = constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const shared = exists(mailDir()) ? [notedFile(stateDir(), session.name), `${mailDir()}/bell`] : [];
  for (const path of [file, ...shared]) closeSync(openSync(path, flags, 0o600));
}

/** Lets the next hooks skip the stores, if nothing is pending or awaited. `stamp` was read before this hook's own look. */
export async function leaveNote(
  { db, hub }: Stores,
  session: Session,
  known: Pick<Note, "stamp" | "hopsClear" | "ownerPid">,
) {
  const me = { name: session.name };
  const reader = await hub.read(me, { peek: true });
  const pending = await reader.take(1).finally(() => reader.close());
  // In this order, since mail that a watcher takes meanwhile goes from the first to the second.
  if (pending.length > 0 || (await hub.unconfirmed(me)).length > 0) return;
  const rest = { ...known, watched: watcherState(session) !== "none", draining: isDraining() };
  const write = () =>
    changeNote(session, (note) => {
      const fresh = sessionByRun(db, session.run);
      // Another hook of this session has been quicker.
      if (note || !fresh || fresh.state === "ended") return note;
      const { run, name, transcript, unchecked } = fresh;
      return { run, name, transcript, unchecked, progress: progressOf(fresh), writtenAt: wallMs(), ...rest };
    });
  await db.write(write, { synced: false });
}
