/** Even to read a store, SQLite writes files beside it, so another program's is read from a copy. */
import { chmodSync, constants, copyFileSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { errorCode, RefusedError } from "../../errors.ts";
import { Database } from "../../store/database.ts";
import { pause } from "../../time.ts";

/** The file, and the logs that may hold its latest commits or undo a broken one. */
const suffixes = ["", "-wal", "-journal"];

const triesMax = 20;
const restMs = 100;

function versionOf(path: string): string {
  const stats = suffixes.map((suffix) => statSync(path + suffix, { throwIfNoEntry: false }));
  // Each of agmsg's readers makes an empty log, and deletes it.
  return stats.map((stat) => (stat?.size ? `${stat.ino} ${stat.size} ${stat.mtimeMs}` : "")).join();
}

/** Gives false if the store changed meanwhile. */
function copyWhole(path: string, copy: string): boolean {
  const before = versionOf(path);
  for (const suffix of suffixes) {
    rmSync(copy + suffix, { force: true });
    try {
      copyFileSync(path + suffix, copy + suffix, constants.COPYFILE_FICLONE);
      chmodSync(copy + suffix, 0o600);
    } catch (error) {
      if (errorCode(error) !== "ENOENT") throw error;
    }
  }
  return versionOf(path) === before;
}

/** The copy lasts as long as `stack`. */
export async function openSnapshot(path: string, stack: DisposableStack): Promise<Database> {
  if (!statSync(path).isFile()) throw new Error("it is not a file");
  const folder = realpathSync(mkdtempSync(`${tmpdir()}/belay-import-`));
  stack.defer(() => rmSync(folder, { recursive: true }));
  for (let tries = 0; tries < triesMax; tries++) {
    if (copyWhole(path, `${folder}/copy.db`)) return stack.adopt(new Database(`${folder}/copy.db`), (db) => db.close());
    await pause(restMs);
  }
  throw new RefusedError(`${path} keeps changing`, { hint: "nothing was imported: stop the agents that use it first" });
}
