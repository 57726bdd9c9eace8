/** The exit log of watchers that can write only `mail/`. Any sandbox can forge a note, so one is only ever shown. */

import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import * as v from "valibot";
import { orUndefined } from "../../errors.ts";
import { mailDir } from "../../paths.ts";
import { readLink } from "../../runtime/files.ts";
import { oneLine } from "../../text/escape.ts";
import { wallMs } from "../../time.ts";

/** Each is a file beside the mail store, so there are fewer than in the private log. */
export const notesMax = 50;

/** Far above what a real note takes. */
const noteBytesMax = 16_384;

const Text = v.pipe(v.string(), v.transform(oneLine));

const Note = v.object({
  at: v.pipe(v.string(), v.isoTimestamp()),
  name: v.nullable(Text),
  host: v.nullable(Text),
  instance: v.nullable(Text),
  project: v.nullable(Text),
  cause: Text,
  reason: Text,
});

export type Note = v.InferOutput<typeof Note>;

/** Newest first. */
function noteFiles(): string[] {
  if (readLink(mailDir()) !== undefined) return [];
  const names = readdirSync(mailDir()).filter((name) => /^exit-\d{13}-[\da-f]{8}\.json$/.test(name));
  return names.sort((a, b) => (a < b ? 1 : -1)).map((name) => `${mailDir()}/${name}`);
}

/** A note that cannot be written must not fail a watcher. */
export function leaveNote(note: Note): void {
  if (readLink(mailDir()) !== undefined) return;
  for (const old of orUndefined(noteFiles)?.slice(notesMax - 1) ?? []) orUndefined(() => unlinkSync(old));
  const file = `${mailDir()}/exit-${wallMs()}-${crypto.randomUUID().slice(0, 8)}.json`;
  orUndefined(() => writeFileSync(file, JSON.stringify(note), { flag: "wx", mode: 0o600 }));
}

function readNote(file: string): Note | undefined {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd);
    return stats.isFile() && stats.size <= noteBytesMax
      ? v.parse(Note, JSON.parse(readFileSync(fd, "utf8")))
      : undefined;
  } finally {
    closeSync(fd);
  }
}

export function readNotes(): Note[] {
  return (orUndefined(noteFiles) ?? []).slice(0, notesMax).flatMap((file) => orUndefined(() => readNote(file)) ?? []);
}
