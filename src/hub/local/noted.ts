/**
 * A hook that opens no store still has to say that a turn began or ended. It says so in a small file for its name,
 * which stands in for the stored activity until the next report.
 */
import { closeFile, openFile, openFlags, readText, writeAtStart } from "../../runtime/files.ts";
import type { Activity } from "../hub.ts";

/** Every record is this long, so that one write replaces the last. */
const recordCharacters = 32;

export interface Noted {
  state: Activity["state"];
  at: number;
}

/** In hexadecimal, since a name may come from the mail store. */
export function notedFile(stateFolder: string, name: string): string {
  const encoded = Array.from(name.toLowerCase().slice(0, 64), (letter) => letter.charCodeAt(0).toString(16)).join("");
  return `${stateFolder}/sessions/${encoded}.activity`;
}

export function readNoted(stateFolder: string, name: string): Noted | undefined {
  try {
    const [state, at] = readText(notedFile(stateFolder, name))?.split(" ") ?? [];
    return state ? { state: state as Noted["state"], at: Number(at) } : undefined;
  } catch {
    // A sandbox may hide the folder. The stored activity is then a little behind.
    return undefined;
  }
}

/** With nothing to note, clears the record. Gives false if its file has not been made. */
export function writeNoted(stateFolder: string, name: string, noted?: Noted): boolean {
  const fd = openFile(notedFile(stateFolder, name), openFlags.write);
  if (fd < 0) return false;
  const record = (noted ? `${noted.state} ${noted.at}` : "").padEnd(recordCharacters);
  const written = writeAtStart(fd, new TextEncoder().encode(record));
  closeFile(fd);
  return written;
}
