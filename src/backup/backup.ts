import { lstatSync, renameSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { BelayError, errorMessage, RefusedError, UsageError } from "../errors.ts";
import { mailDir } from "../paths.ts";
import { exists } from "../runtime/files.ts";
import { syncPath } from "../runtime/sync.ts";
import { isDamage } from "../store/damage.ts";
import { Draft } from "../store/draft.ts";
import { companions } from "../store/file.ts";
import { openMailStore } from "../store/mail.ts";
import { type Contents, verify } from "./verify.ts";

/** A log that is left beside the file would be taken for a part of it. */
function refuseTaken(file: string): void {
  const taken = ["", ...companions].find((suffix) => lstatSync(file + suffix, { throwIfNoEntry: false }));
  if (taken === undefined) return;
  throw new RefusedError(`${file + taken} exists already`, { hint: "name a new file, or delete that one first" });
}

/** Copies the mail store as it is at one moment. Nobody waits for it, and the file appears whole or not at all. */
export async function backUp(typed: string): Promise<{ file: string } & Contents> {
  const file = resolve(typed);
  if (!exists(`${mailDir()}/mail.db`)) {
    throw new UsageError(`there is no mail store in ${mailDir()}`, {
      hint: "run it on the hub's machine, as its user",
    });
  }
  const db = await openMailStore();
  try {
    refuseTaken(file);
    using draft = new Draft(file);
    db.exec(`VACUUM INTO '${draft.path.replaceAll("'", "''")}'`);
    const contents = await draft.use((copy) => verify(copy, (problem) => db.condemn(problem)));
    db.check();
    syncPath(draft.path);
    refuseTaken(file);
    renameSync(draft.path, file);
    syncPath(dirname(file));
    return { file, ...contents };
  } catch (cause) {
    if (cause instanceof BelayError || isDamage(cause)) throw cause;
    const hint = "check that its folder exists, can be written and has room";
    throw new BelayError(`cannot write ${file}: ${errorMessage(cause)}`, { hint, cause });
  } finally {
    db.close();
  }
}
