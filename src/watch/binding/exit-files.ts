/** The exit log of watchers that can write only `mail/`. Any sandbox can forge an entry, so one is only ever shown. */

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
export const exitFilesMax = 50;

/** Far above what a real entry takes. */
const fileBytesMax = 16_384;

const Text = v.pipe(v.string(), v.transform(oneLine));

const Exit = v.object({
  at: v.pipe(v.string(), v.isoTimestamp()),
  name: v.nullable(Text),
  host: v.nullable(Text),
  instance: v.nullable(Text),
  project: v.nullable(Text),
  cause: Text,
  reason: Text,
});

export type Exit = v.InferOutput<typeof Exit>;

/** Newest first. */
function exitFiles(): string[] {
  if (readLink(mailDir()) !== undefined) return [];
  const names = readdirSync(mailDir()).filter((name) => /^exit-\d{13}-[\da-f]{8}\.json$/.test(name));
  return names.sort((a, b) => (a < b ? 1 : -1)).map((name) => `${mailDir()}/${name}`);
}

/** An entry that cannot be written must not fail a watcher. */
export function writeExitFile(exit: Exit): void {
  if (readLink(mailDir()) !== undefined) return;
  for (const old of orUndefined(exitFiles)?.slice(exitFilesMax - 1) ?? []) orUndefined(() => unlinkSync(old));
  const file = `${mailDir()}/exit-${wallMs()}-${crypto.randomUUID().slice(0, 8)}.json`;
  orUndefined(() => writeFileSync(file, JSON.stringify(exit), { flag: "wx", mode: 0o600 }));
}

function readExit(file: string): Exit | undefined {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd);
    return stats.isFile() && stats.size <= fileBytesMax
      ? v.parse(Exit, JSON.parse(readFileSync(fd, "utf8")))
      : undefined;
  } finally {
    closeSync(fd);
  }
}

export function readExitFiles(): Exit[] {
  return (orUndefined(exitFiles) ?? [])
    .slice(0, exitFilesMax)
    .flatMap((file) => orUndefined(() => readExit(file)) ?? []);
}
