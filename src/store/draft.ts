import { closeSync, openSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Database } from "./database.ts";
import { companions } from "./file.ts";

/** A store that is being made beside the name that it is to get, so that nobody sees it half done. */
export class Draft {
  readonly path: string;

  constructor(target: string) {
    this.path = `${realpathSync(dirname(target))}/${basename(target)}.${crypto.randomUUID()}`;
    closeSync(openSync(this.path, "wx", 0o600));
  }

  async use<Result>(work: (db: Database) => Result | Promise<Result>): Promise<Result> {
    const db = new Database(this.path);
    try {
      return await work(db);
    } finally {
      db.close();
    }
  }

  [Symbol.dispose](): void {
    for (const suffix of ["", "-journal", ...companions]) rmSync(this.path + suffix, { force: true });
  }
}
